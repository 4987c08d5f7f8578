package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const noMLflow = "MLflow: not measured; give `--mlflow PATH`"

// mlflowStartup is how long MLflow is left alone after it first answers, since it is still importing modules then.
const mlflowStartup = 5 * time.Second

func (b *bench) mlflow(ctx context.Context) error {
	exports, err := b.exports(mlflowExports)
	if err != nil {
		return err
	}
	mlflow, err := b.startMLflow(ctx)
	if err != nil {
		return err
	}
	defer mlflow.stop()
	if err := sleep(ctx, mlflowStartup); err != nil {
		return err
	}
	// MLflow closes an idle connection after just this long, which would fail a request that is sent on it then.
	http.DefaultClient.CloseIdleConnections()
	b.base.mlflowRate, err = mlflow.export(ctx, exports, func() error { return nil })
	if err != nil || !b.wants("memory") {
		return err
	}
	b.base.mlflowMemory, err = mlflow.idleMemory(ctx, b.Idle)
	return err
}

// startMLflow starts the smallest server that takes traces, with the default store, which is a SQLite file. By default
// MLflow starts a dozen processes, which flatters whatever is compared with its memory.
func (b *bench) startMLflow(ctx context.Context) (*process, error) {
	dir, err := os.MkdirTemp(b.scratch, "mlflow-")
	if err != nil {
		return nil, err
	}
	output, err := os.Create(filepath.Join(dir, "mlflow.log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	mlflow, err := startProcess(ctx, "/health", func(port string) *exec.Cmd {
		cmd := exec.Command(b.MLflow, "server", "--host", "127.0.0.1", "--port", port, "--workers", "1")
		// A bare environment keeps it from any store that the user has set up.
		cmd.Env = []string{
			"MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false", "MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "HOME=" + dir, "TMPDIR=" + dir,
			"PATH=" + filepath.Dir(b.MLflow) + string(os.PathListSeparator) + os.Getenv("PATH"),
		}
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
		return cmd
	})
	if err != nil {
		log.Println("with --keep, MLflow's output stays in", output.Name())
	}
	return mlflow, err
}
