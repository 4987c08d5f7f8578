package redact_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltriage/skilltriage/internal/redact"
	"github.com/skilltriage/skilltriage/internal/run"
)

// The fake secrets are put together here so that no scanner takes this file for a leak.
var (
	random  = strings.Repeat("aB3dE6gH9", 4)
	keyBody = random + "+/\n" + random + "\nZz=="
	fence   = func(side string) string { return "-----" + side + " RSA PRIVATE" + " KEY-----" }
)

// secrets has each secret between « and ».
var secrets = []string{
	"git push with «ghp" + "_" + random + "», then",
	"«github" + "_pat_" + random + "» «glpat" + "-" + random + "» «npm" + "_" + random + "» «hf" + "_" + random + "»",
	"«sk" + "-ant-api03-" + random + "» «sk" + "_live_" + random + "» «xox" + "b-1234-" + random + "»",
	"id «AKI" + "AIOSFODNN7EXAMPLE» and «AI" + "za" + random + "»",
	`"jwt\n«ey` + "J" + random + "." + random + "." + random + `»"`,
	"curl https://hooks.slack" + ".com/services/«T01/B02/" + random + "»",
	"psql postgres://app:«p@ss:w0rd!»@db:5432/shop && make preflight",
	"psql postgres://app:«wJalr/K7MDENG+FAKE»@db/x && make preflight",
	"git clone https://ci:«a/b/c=»@example.com/@scope/a.git https://ci:«hunter»@example.com/@scope/b",
	"redis://:«/wJalr»@cache mysql+pymysql://app:«12/ab»@db:3306/x?user=a@b amqp://app:«p@ss/word»@queue/v",
	"aws configure set aws_secret_access_key «wJalr/K7MDENG» --profile ci; aws configure --profile ci set aws_session_token '«abc»'",
	`npm config set //example.com/:_authToken «abc» && yarn config set -H "npmAuthToken" «abc» && npm set _authToken «abc»`,
	"git config --global github.token «abc»; git -C a config --file b c.password «hunter»; git config set a.token «abc»",
	"redis-cli config set requirepass «hunter»; setx API_TOKEN «abc»; ngrok config add-authtoken «abc»",
	`curl -b "«session=abc»" x; curl --cookie '«a=b!c; d=e|f»' x; curl --cookie=«a=b» x`,
	`curl -u a:«hunter» -sb «a=b» -b'«c=d; e=f»' x; A=1 make`,
	"<password>«hunter»</password><db.password>\n  «a b»\n</db.password>",
	`<wsse:Password Type="text">«hunter»</wsse:Password><apiKey><![CDATA[«a<b»]]></apiKey>`,
	`<property name="password" value="«hunter»"/>`,
	"git clone https://«" + random + "»@example.com/a.git",
	"redis-cli -u redis://:«hunter»@cache",
	"curl 'https://example.com/a?access_token=«abc»&page=2&key=«" + random + "»'",
	"export DB_PASSWORD=«hunter»; ./deploy.sh prod",
	"AWS_SECRET_ACCESS_KEY=«/wJal+rXU/tnF» aws s3 ls",
	`PGPASSWORD='«a b$(c)»' psql && API_KEY="«x\"y»" make`,
	`TOKEN=«ab\&cd» make`,
	`TOKEN="«abc»$(date)" make`,
	"STRIPE_KEY=«" + random + "» make",
	"vault login --token «s.abc» --password=«hunter» -no-print",
	"mysql -u root -p«hunter» shop",
	"docker login -u ci -p «hunter» example.com",
	"sshpass -p '«hunter two»' ssh host",
	"curl -s -u admin:«hunter» https://example.com | jq .",
	`curl -H "Authorization: Bearer «abc.def»" -H 'X-Api-Key: «k3y»' x`,
	`curl -H 'Cookie: «sid=abc; theme=dark»' x`,
	`curl -d "{\"password\": \"«hunter»\", \"user\": \"a\"}" x`,
	`{"apiKey":"«a, b»","Authorization":"Basic «dXNlcg==»","client_secret": "«&x»"}`,
	"db:\n  password: «hunter»\r\n  user: app",
	"[default]\naws_secret_access_key = «abcdef»\n",
	`os.environ["API_TOKEN"] = "«hunter»"`,
	"my password is «hunter2», please log in",
	"sent Bearer «" + random + "».",
	"cat > id <<EOF\n" + fence("BEGIN") + "\n«" + keyBody + "»\n" + fence("END") + "\nEOF\nmake preflight",
	`{"k":"` + fence("BEGIN") + `\n«` + strings.ReplaceAll(keyBody, "\n", `\n`) + `»\n` + fence("END") + `\n"}`,
	fence("BEGIN") + "\n«" + random + "»",
	"«" + keyBody + "»\n" + fence("END"),
}

var ordinary = []string{
	"test_reset_password: FAILED\ntest_token: ok\nTestRefreshToken: 0.02s\ncheck_secret: FAIL\nreset_password=FAILED",
	"password: rotated\ntoken: expired\nsecret: missing\napi_key: invalid",
	"token: uint32\npassword: SecretString\ntoken = cfg.oauth2.token\nsecret := sha256sum\n",
	"max_tokens=100 tokens: 1840 token_count=12345 PASSWORD_FILE=/a/b",
	`TOKEN=$TOKEN SECRET="${SECRET:-x}" PASSWORD=$(pass show db) API_KEY= make`,
	`curl -H "Authorization: Bearer $GITHUB_TOKEN" -u "$USER:$PASS" https://a:$PASS@example.com`,
	"git show 4f1c9ab07d02e1c03b5d84f1c9ab07d02e1c03b5 sha256:9c1e",
	"git clone ssh://git@example.com:22/a.git http://localhost:8080/@team/x",
	"https://host:8080/a/b@c https://host/@scope/pkg http://[::1]:80/a@b http://host:$PORT/a@b http://host:port/@a file://C:/a@b",
	"postgres://db:5432/shop?user=a@b redis://cache:6379/0;a@b git+ssh://git@example.com:team/a.git@v1 docker://a/b:1@sha256:9c",
	"aws configure get aws_secret_access_key; git config --get a.token 2>/dev/null; npm config set _authToken $TOKEN",
	`the config token expires, so set token expiry; git config user.name a && echo token gone; grep "--token" file`,
	`curl -b cookies.txt -d a=b x; curl -b "session=$ID" x; curl x && git checkout -b a=b`,
	"login <user> <password> now; <password>${env.PASS}</password> <token></token> <secret><name>a</name></secret>",
	"--- PASS: TestToken1 (0.00s)\nok  internal/token 0.2s\ntoken.go:12: invalid token: unexpected EOF",
	"token := lexer.Next()\nif token == nil {\n\tpassword: string\n",
	"rotate the secret and reset my password; the token is expired. Use the --token flag",
	`grep -rn "password=" src && ./deploy.sh prod "v1"`,
	`read -p "Password: " x; make preflight; echo "done"`,
	"gh auth login --with-token prod; docker login --password-stdin; mysql -p shop; mkdir -p a1",
	"PWD=/home/ci CACHE_KEY=4f1c9ab07d02e1c03b5d8 SORT_KEY=name key=value password=<yours> token=***",
	"task-management-for-everyone-in-2024 sk-learn-is-a-library-for-python npm_config_registry",
	`grep -l -- "` + fence("BEGIN") + `" * && make preflight`,
}

func TestText(t *testing.T) {
	marked := regexp.MustCompile(`(?s)«.*?»`)
	for _, c := range append(secrets, ordinary...) {
		in, want := strings.NewReplacer("«", "", "»", "").Replace(c), marked.ReplaceAllString(c, redact.Mark)
		got := redact.Text(in)
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := redact.Text(got); again != got {
			t.Errorf("%s became %s", got, again)
		}
		if before, ok := shape(in); ok && !strings.Contains(c, "PRIVATE KEY-----\n") && !strings.HasPrefix(c, "«") {
			if after, _ := shape(got); after != before {
				t.Errorf("%s has the commands %s, had %s", got, after, before)
			}
		}
	}
}

// shape lists how many assignments and words each command of a shell line has.
func shape(line string) (counts string, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return "", false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			counts += fmt.Sprintf("%d+%d ", len(call.Assigns), len(call.Args))
		}
		return true
	})
	return counts, true
}

func TestRecordReachesAllFreeText(t *testing.T) {
	const leak = "https://ci:hunter@example.com"
	registry := run.Registry{URL: leak}
	r := run.Record{
		Request: leak, Response: new(leak), Registry: registry,
		Attributes: map[string]string{"remote": leak, "api_key": "hunter", "max_tokens": "4096"},
		Calls:      []run.Call{{Command: leak, Path: leak, Output: leak}},
		Injected:   []run.Injection{{Body: leak, Registry: registry}},
	}
	redact.Record(&r)
	if got := string(r.AppendJSON(nil)); strings.Contains(got, "hunter") || strings.Count(got, redact.Mark) != 10 {
		t.Error(got)
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range append(secrets, ordinary...) {
		f.Add(strings.NewReplacer("«", "", "»", "").Replace(seed))
	}
	f.Fuzz(func(t *testing.T, in string) {
		if once := redact.Text(in); redact.Text(once) != once {
			t.Errorf("%q became %q", once, redact.Text(once))
		}
	})
}

func BenchmarkCleanRecord(b *testing.B) {
	r := run.Record{Request: "ship the 4.2.1 hotfix to prod", Attributes: map[string]string{"model": "m", "worker": "worker-07"}}
	for range 8 {
		r.Calls = append(r.Calls, run.Call{Command: "go test ./internal/orders/..."}, run.Call{Path: "/srv/shop/src/auth/session.go"},
			run.Call{Command: "git status --short"}, run.Call{Command: "make preflight", Output: "all checks passed"})
	}
	for b.Loop() {
		redact.Record(&r)
	}
}
