package redact_test

import (
	"encoding/base64"
	"strings"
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
	`curl -b "session=«abc»" x; curl --cookie '«a=b!c; d=e|f»' x; curl --cookie=«a=b» x`,
	`curl -u a:«hunter» -sb a=«b» -b'c=«d; e=f»' x; A=1 make`,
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
	`{"apiKey":"«a, b»","Authorization":"Basic «dXNlcg==»","client_secret": "«&y»"}`,
	"db:\n  password: «hunter»\r\n  user: app",
	"[default]\naws_secret_access_key = «abcdef»\n",
	`os.environ["API_TOKEN"] = "«hunter»"`,
	"my password is «hunter2», please log in",
	"sent Bearer «" + random + "».",
	"cat > id <<EOF\n" + fence("BEGIN") + "\n«" + keyBody + "»\n" + fence("END") + "\nEOF\nmake preflight",
	`{"k":"` + fence("BEGIN") + `\n«` + strings.ReplaceAll(keyBody, "\n", `\n`) + `»\n` + fence("END") + `\n"}`,
	fence("BEGIN") + "\n«" + random + "»",
	"«" + keyBody + "»\n" + fence("END"),

	// Names with more words after the telling one, or before it.
	"API_KEY_PROD=«abc123def» GITHUB_TOKEN_2=«abcdef» DB_PASSWORD_REPLICA=«hunter2» make",
	"SSHPASS=«hunter» sshpass -e ssh host; MYSQL_PWD=«hunter» mysql; ADMIN_PW=«hunter» make",
	"GH_PAT=«" + random + "» SECRET_KEY_BASE=«abcdef» JWT_SECRET_V2=«abcdef» API_KEYS=«" + random + "," + random + "» make",
	`{"dbPasswordReplica": "«hunter2»", "stripeKey": "«` + random + `»", "accessToken": "«abcdef»"}`,
	"keytool -list -storepass «changeit» -keypass «changeit»",
	"spring.datasource.password=«hunter»\nmail.api.key = «abcdef»",
	"Your API key: «" + random + "»",

	// Signs inside a password, and the same signs where they end one.
	"DB_PASSWORD=«Tr0ub&dor;3(x»\nDB_USER=app",
	"DB_PASSWORD=«my(pass)word1»\nSMTP_PASS=«a9;b|c>d»\nROOT_PASSWORD=«(9x&word»\nPASSWORD=«it's4me»",
	"db:\n  password: «p4ss&w0rd;x(1»\n  user: app",
	"export DB_PASSWORD='«a; b & c(»' && make preflight",
	`export DB_PASSWORD="«a9 & b; c»" && make preflight`,
	"TOKEN=«abc»;make preflight; TOKEN=«abc»&&./deploy.sh; echo TOKEN=«abc»>.env; (export TOKEN=«abc»)",
	`TOKEN=«abc»;echo "a\n"; TOKEN=«abc»;(git diff); echo ${PASSWORD:-«hunter2»}a`,
	"Server=db;User Id=app;Password=«hunter»;Initial Catalog=shop",
	"helm install a --set db.password=«hunter»,db.user=app",
	"mysql -u root -p'«a&b;c(d»' shop",

	// Names and values that stand apart.
	"env:\n  - name: DB_PASSWORD\n    value: «hunter»\n  - name: DB_USER\n    value: app",
	"- value: «hunter»\n  name: DB_PASSWORD\n- value: app\n- name: API_TOKEN",
	"12\t  - name: API_TOKEN\n13\t    value: \"«abcdef»\"",
	"+  - name: API_TOKEN\n+    value: «abcdef»",
	`[{"name":"DB_PASSWORD","value":"«hunter»"},{"Name": "/prod/db/password", "Type": "SecureString", "Value": "«hunter»"}]`,
	"aws cloudformation deploy --parameters ParameterKey=DBPassword,ParameterValue=«hunter»",
	"variable \"db_password\" {\n  type    = string\n  default = \"«hunter»\"\n}",
	"<key>APIKey</key>\n<string>«abcdef»</string><add key=\"ApiSecret\" value=\"«abcdef»\"/>",
	"apiVersion: v1\ndata:\n  dsn: «aHVudGVyMg==»\n  username: YXBwMQ==\nkind: Secret\nmetadata:\n  name: db2abc",
	"password: |\n  «hunter\n  two»\nuser: app",
	"api_key:\n  «" + random + "»\nuser: app",
	`api_keys = ["«` + random + `»", "«` + random + `»"]`,
	"wallet:\n  passphrase: «correct horse battery staple»\n",
	"ENV DB_PASSWORD «hunter»\nrequirepass «hunter»",
	"| password | «hunter2» |\n**Password:** `«hunter2»`\nDB_PASSWORD    «hunter2»",
	"the password for admin is «hunter2».",

	// Secrets written into code.
	`os.Setenv("API_TOKEN", "«abc123»"); c.SetPassword("«hunter2»"); req.SetBasicAuth("app", "«hunter2»")`,
	`password: str = "«hunter»"; requests.get(url, auth=("app", "«hunter2»"))`,
	`const p = process.env.DB_PASSWORD || '«hunter2»'; $password = '«hunter»';`,
	`psql "password=${DB_PASSWORD:-«hunter2»}"`,
	`define( 'DB_PASSWORD', '«hunter2»' ); smtp.login("ci", "«hunter2»"); page.fill('#password', '«hunter2»')`,

	// Databases.
	`sql.Open("mysql", "app:«p@ss/word»@tcp(db:3306)/shop")`,
	"DSN=app:«hunter»@unix(/run/db.sock)/shop\napp:«hunter2»@db:5432/shop",
	`psql -c "CREATE ROLE app WITH LOGIN PASSWORD '«hunter»'; alter user app password '«a;b»'"`,
	`psql -c 'ALTER USER app WITH PASSWORD '\''«hunter»'\'''`,
	"CREATE USER 'a'@'%' IDENTIFIED WITH mysql_native_password BY '«hunter»'; ALTER USER a IDENTIFIED BY «hunter»;",
	"CREATE LOGIN app WITH PASSWORD = N'«hunter»'",
	"db.internal:5432:shop:app:«hunter»\n*:*:*:app:«a\\:b»",
	`echo "db:7000:shop:app:«hunter»" >> ~/.pgpass`,
	"jdbc:oracle:thin:app/«hunter»@db:1521/x; sqlplus app/«hunter»@db",
	"postgres://app:«a#b?c&d(e»@db/x https://ci:«x9/y;z1»@example.com/a",

	// Commands.
	"echo «hunter» | docker login -u ci --password-stdin && docker push a",
	`printf '%s' "«a b1»" | gh auth login --with-token; echo '«hunter»' | sudo -S ls; echo "app:«hunter»" | chpasswd`,
	"docker login -u ci --password-stdin <<< «hunter»; echo -n app:«hunter2» | base64",
	`gh secret set DEPLOY --body "«hunter»"; gh secret set A -b«abc123» -R a/b; echo «hunter» | gh secret set A`,
	"az keyvault secret set --name a --value «hunter»; aws ssm put-parameter --name a \\\n  --value «hunter» --type SecureString",
	"aws secretsmanager create-secret --name a --secret-string «hunter»",
	"kubectl create secret generic db --from-literal=user=app --from-literal=dsn=«hunter»",
	"sqlcmd -U sa -P «hunter»; ldapsearch -w «hunter»; unzip -P «hunter» a.zip; 7z a -p«hunter» a.7z; ssh-keygen -N «hunter»",
	"htpasswd -cb .htpasswd app «hunter2»; vault login «s.abc123»; smbclient //a/b -U app%«hunter»",
	"openssl pkcs12 -passin pass:«hunter2»; sshpass -p «hunter» ssh -p 2222 host",
	`ssh db "mysql -h mysql -p«hunter» shop"`,
	"machine example.com login ci password «hunter»\nmachine b\n  login ci\n  password «hunter»",
	"curl -fsSLu ci:«hunter» x; fly secrets set A=«abc123» B='«a b12;3»' PORT=8080; vault kv put a/b dsn=«abc123» user=app",
	"net user ci «hunter2» /add; mc alias set s3 https://example.com ci «hunter2»",
	"cat <<EOF | docker login --password-stdin\n«hunter»\nEOF\nmake preflight",
	"127.0.0.1:6379> AUTH «hunter2»\nUnseal Key 1: «" + random + "»\nA password is generated for root@localhost: «hunter2»",

	// Colours and escapes.
	"curl https://example.com/?next=%2Fa%3Ftoken%3D«" + random + "»",
	"\x1b[35m.env\x1b[m:\x1b[1;31mAPI_\x1b[0mKEY\x1b[K=\x1b[32m«abcdef»\x1b[0m",
	"\x1b[34m\"password\"\x1b[0m: \x1b[32m\"«hunter»\"\x1b[0m \x1b[1m«gh\x1b[0mp_" + random + "»",
	`{"out":"\u001b[1mTOKEN\u001b[0m=«abcdef»\u001b[0m"}`,
	`{"content":"db:\n  password: «hunter»\n  user: app\nAPI_KEY=\"«a b»\"\nPASSWORD=«a1\u0026b2»\n"}`,
	`{"command":"curl -d \"{\\\"password\\\": \\\"«hunter»\\\"}\" x"}`,

	// Keys and tokens.
	"AWS_SESSION_TOKEN=«" + strings.Repeat(random+"/+", 30) + "» make",
	"«AKI" + "AIOSFODNN7EXAMPLE»,«" + random + "a/+1»",
	"https://api.telegram.org/bot123456789:«AA" + random + "»/getMe https://discord.com/api/webhooks/123456789012345678/«" + random + "»",
	"app:«$2" + "y$10$" + random + "»",
	"tls: «" + base64.StdEncoding.EncodeToString([]byte(fence("BEGIN")+keyBody)) + "»",
	"a.pem:1:" + fence("BEGIN") + "\na.pem-2-«" + random + random + "»\na.pem-3-«Zz==»\na.pem-4-" + fence("END"),
	"KEY=" + fence("BEGIN") + " «" + random + random + " " + random + random + " Zz» " + fence("END"),
	"… cut …\n«" + keyBody + "»\n" + fence("END"),
}

// lookAlikes have no secret.
var lookAlikes = []string{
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

	// Reports of tests, compilers and linters.
	"tests/test_auth.py::test_reset_password PASSED [ 50%]\ntest_token[a1b2c3] FAILED\ntest auth::token::expiry ... ok",
	"PASS: test_login2\nPASS src/auth2.test.ts\n--- FAIL: TestSecret/password (0.01s)\npass=1204 fail=0\n  ✓ hashes the password (12 ms)",
	"ok  \texample.com/a/token\t0.012s\nFAIL\texample.com/a/secret [build failed]\n./token.go:12:3: undefined: oauth2",
	"24/24 pass (`GO_TEST_EXIT=0`), see `helperCreds` (`:399-407`)",
	"error: unexpected token: '}'\nSyntaxError: Unexpected token '<'\nparse error near token=EOF\nS105 Possible hardcoded password: B105",
	"error TS2741: Property 'apiKey' is missing in type '{ token: string; }'\npassword: field required\nmissing token: GITHUB_TOKEN",
	"\x1b[1mtest_reset_password\x1b[0m: \x1b[31mFAILED\x1b[0m",
	`{"out":"a\ntest_reset_password: FAILED\npassword: rotated\n"}`,

	// Code.
	"#!/usr/bin/env sh1\npassword:\n",
	"psk := suiteTLS13ByID(id)\ntoken = self.offset+len(self.tokens2)\nf(\n    password=new_password\n)\nToken: '#c0c0c0'",
	"a.TestRefreshToken(0xc000240700)\ngrep -n 'token store\\|auth' a\n--api-key requires a model\n--token      source of it",
	"token := next()\ntoken = tokens[0]\ntoken = b64encode(raw)\npassword=getpass()\nsecret = os.environ['SECRET']\n    password = raw",
	"connect(user=user, password=password, api_key=key, token=self.token)\nlogin(password=pw)",
	"type A struct {\n\tPassword string `json:\"password\"`\n\tToken *oauth2.Token\n\tSecret []byte\n}",
	"  password: Option<String>,\n  token: Token\n  secret?: string\n  apiKey: config.apiKey,\n  password: hashed,\n  token: &'a str",
	`{"token": "identifier", "password": "Password", "passwordHint": "8+ letters", "secret": "Enter your secret", "auth-token": "^4.0.1"}`,
	`fmt.Printf("password: %s", p); print("token:", t, "a"); u = "?password=" + p + "&a"`,
	"password VARCHAR(255) NOT NULL, <Input password={value} />",
	"const apiKey = 'test-key'; API_KEY=your-api-key-here; TOKEN=ghp" + "_xxxxxxxxxxxxxxxxxxxxxxxx",

	// Settings that are about a secret, or refer to one.
	"max_tokens=4096 MAX_TOKEN=100000 TOKEN_TTL=86400 PASSWORD_MIN_LENGTH=12 SECRET_NAME=prod2024 TOKEN_URL=https://a/b",
	"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db2abc\n      key: password\nexistingSecret: postgres",
	"permissions:\n  id-token: write\ntoken: ${{ secrets.GITHUB_TOKEN }}\nsecrets: inherit\npassword: !vault |",
	"arn:aws:secretsmanager:eu-west-1:1:secret:db-AbC123 /etc/passwd:root2abc kubectl get secret default-token-x7k2p9qz",
	`{"key": "4f1c9ab07d02e1c03b5d8", "nextPageToken": "` + random + `", "public_key": "` + random + `"}`,
	"has_secure_password :recovery_password\napi_key: os.environ/OPENAI_API_KEY\nUsage: a --token TOKEN",

	// Commands and addresses.
	`echo "$TOKEN" | docker login --password-stdin; echo hello | grep login; echo done | tee log; gh secret set A < file; gh secret list`,
	"docker run -p 8080:80 mongo; docker run mysql -p 3306:3306; unzip -p a.zip b; vault login -method=oidc role=dev2ops; curl -u a x",
	"mailto:ann2024@example.com user:ann2024@example.com image:v1a2b3@sha256:1234 git@example.com:a/b 12:54:01 a.c:5432:10: error: x",
	"Login with password reset links. Runs are identified by hash, and the token is valid for 30d.",
	"-----BEGIN CERTIFICATE-----\n" + keyBody + "\n-----END CERTIFICATE-----",
}
