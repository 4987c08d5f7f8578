package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const noMLflow = "MLflow: not measured; give `--mlflow PATH`"

// mlflowSetup is a way to start a tracking server.
type mlflowSetup struct {
	name      string
	args, env []string
}

// By default MLflow starts a dozen processes, which flatters whatever is compared with its memory.
// The smallest server that takes traces is the harder baseline.
var mlflowSetups = []mlflowSetup{
	{name: "MLflow"},
	{name: "Smallest MLflow", args: []string{"--workers", "1"}, env: []string{"MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false"}},
}

type mlflowResult struct {
	name   string
	rate   float64
	memory int64
}

func (b *bench) mlflow(ctx context.Context) error {
	exports, err := b.exports(mlflowExports)
	if err != nil {
		return err
	}
	for _, setup := range mlflowSetups {
		result, err := b.measureMLflow(ctx, setup, exports)
		if err != nil {
			return err
		}
		b.base.mlflow = append(b.base.mlflow, result)
	}
	return nil
}

func (b *bench) measureMLflow(ctx context.Context, setup mlflowSetup, exports [][]byte) (mlflowResult, error) {
	result := mlflowResult{name: setup.name}
	mlflow, err := b.startMLflow(ctx, setup)
	if err != nil {
		return result, err
	}
	defer mlflow.stop()
	// It answers while its other processes are still starting, which would slow the ones being timed.
	if err := sleep(ctx, b.Idle); err != nil {
		return result, err
	}
	result.rate, err = mlflow.export(ctx, exports, func() error { return nil })
	if err != nil || !b.wants("memory") {
		return result, err
	}
	result.memory, err = mlflow.idleMemory(ctx, b.Idle)
	return result, err
}

// startMLflow uses the default store, which is a SQLite file in the working directory.
func (b *bench) startMLflow(ctx context.Context, setup mlflowSetup) (*process, error) {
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
		cmd := exec.Command(b.MLflow, append([]string{"server", "--host", "127.0.0.1", "--port", port}, setup.args...)...)
		// A bare environment keeps it from any store that the user has set up.
		cmd.Env = append([]string{
			"MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "HOME=" + dir, "TMPDIR=" + dir,
			"PATH=" + filepath.Dir(b.MLflow) + string(os.PathListSeparator) + os.Getenv("PATH"),
		}, setup.env...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
		return cmd
	})
	if err != nil {
		log.Println("with --keep, MLflow's output stays in", output.Name())
	}
	return mlflow, err
}
