package secret_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"makespan/internal/secret"
)

func TestMask(t *testing.T) {
	// Made-up keys are assembled here, so that scanners do not take them for real ones.
	awsKey, webToken := "AKIA"+"EXAMPLEEXAMPLE00", "eyJ"+"hbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln"
	for text, want := range map[string]string{
		"login failed: password=hunter2 for etl":                  "login failed: password=*** for etl",
		"Server=db;User Id=etl;Pwd={a;b}}c};Timeout=5":            "Server=db;User Id=etl;Pwd=***;Timeout=5",
		"jdbc:postgresql://db/x?user=etl&password=a,b!c&ssl=true": "jdbc:postgresql://db/x?user=etl&password=***&ssl=true",
		"region = north, db_password = s3cr3t, day = 7":           "region = north, db_password = ***, day = 7",
		`{"apiKey": "ab \"c", "n": 1}`:                            `{"apiKey": ***, "n": 1}`,
		`body {\"client_secret\":\"abc\"} sent`:                   `body {\"client_secret\":***} sent`,
		"postgres://etl:p@ss:w@db.example.com/x":                  "postgres://etl:***@db.example.com/x",
		"s3://KEY:ab/cd+e@bucket/file":                            "s3://KEY:***@bucket/file",
		"jdbc:oracle:thin:scott/tiger@db:1521":                    "jdbc:oracle:thin:scott/***@db:1521",
		"etl:tiger@tcp(db:3306)/x":                                "etl:***@tcp(db:3306)/x",
		"CREATE USER x WITH PASSWORD 'it''s a secret' LOGIN":      "CREATE USER x WITH PASSWORD *** LOGIN",
		"ALTER USER x IDENTIFIED BY tiger;":                       "ALTER USER x IDENTIFIED BY ***;",
		"CREATE LOGIN x WITH PASSWORD = N'two words'":             "CREATE LOGIN x WITH PASSWORD = ***",
		"COPY t CREDENTIALS=(AWS_KEY_ID='a' AWS_SECRET_KEY='b')":  "COPY t CREDENTIALS=***",
		"COPY t CREDENTIALS 'aws_access_key_id=a;x=b' CSV":        "COPY t CREDENTIALS *** CSV",
		"SECRET_ACCESS_KEY 'abc' REGION 'eu'":                     "SECRET_ACCESS_KEY *** REGION 'eu'",
		"password='cut short in the mid":                          "password=***",
		"Authorization: Basic ZXRsOnB3":                           "Authorization: Basic ***",
		"sent Bearer abc.def-123456":                              "sent Bearer ***",
		"https://x.example.com/b?sv=1&sig=abc%3D&se=2":            "https://x.example.com/b?sv=1&sig=***&se=2",
		"https://hooks.slack.com/services/T0/B0/xyz gone":         "https://hooks.slack.com/*** gone",
		"load --password tiger --fast":                            "load --password *** --fast",
		"mysql -uroot -ptiger db":                                 "mysql -uroot -p*** db",
		"curl -s -u etl:tiger https://x.example.com":              "curl -s -u etl:*** https://x.example.com",
		"<password>tiger</password>":                              "<password>***</password>",
		"key -----BEGIN RSA PRIVATE KEY-----\nMII":                "key ***",
		"used " + awsKey + " and " + webToken:                     "used *** and ***",
	} {
		if got := secret.Mask(text); got != want {
			t.Errorf("Mask(%q)\n got %q\nwant %q", text, got, want)
		}
		if again := secret.Mask(want); again != want {
			t.Errorf("masking %q again gives %q", want, again)
		}
	}
}

func TestMaskLeavesNoPartOfASecret(t *testing.T) {
	for _, text := range []string{
		"PASSWORD_PROD=Nut8x", "v_password_dwh = 'Nut8x'", "DB_PASS=Nut8x", `{"db_pass":"Nut8x"}`, `{"name":"db_password","value":"Nut8x"}`,
		"os.environ['DB_PASSWORD'] = 'Nut8x'", "headers['Authorization'] = 'Basic Nut8x'", "get(url, auth=('bob', 'Nut8x'))",
		"context.updateVariable('db_password','Nut8x')", "Command '['curl', '-u', 'bob:Nut8x', 'x']'", "['snowsql', '--password', 'Nut8x']",
		"curl -s \\\n  -u bob:Nut8x url", "sshpass -p Nut8x ssh", "sqlcmd -U bob -P 'Nut 8x' -Q", "Ocp-Apim-Subscription-Key: Nut8x", "postgresql://bob@corp.example.com:Nut8x@h/db",
		"SECRET_STRING='Nut8x'", "PASSWORD $$Nut8x$$", "private_key_base64=Nut8x", "OAuthPvtKey=Nut8x", "Authorization: ApiKey Nut8x",
		`Authorization: Snowflake Token="Nut8x"`, "UID=bob;PWD=Nut 8x;", "password=Nut8x", "password: Nut8x", "(KEY_ID 'a', SECRET 'Nut8x')", "secretAccessKey: Nut8x",
	} {
		if got := secret.Mask(text); strings.Contains(got, "8x") || strings.Contains(got, "N*") || strings.Contains(got, "Nut") {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskKeepsOrdinaryErrors(t *testing.T) {
	for _, text := range []string{
		`password authentication failed for user "etl"`,
		"duplicate key value violates unique constraint: Key (id)=(7) already exists",
		"https://etl.example.com:8443/path/to@v2 timed out",
		"Error retrieving secret: AccessDeniedException", "Secret 'prod/dwh' not found", "Unexpected token: FROM", "tests passed: 12",
		"Failed to refresh token: Connection refused", "Access denied (using password: YES)", "/etc/secret: No such file",
		"Bearer authentication failed", "abfss://container-name-that-is-long@account.example.com",
		"mail to ops@example.com bounced",
		"Object 'DB.PUBLIC.TOKENS' does not exist or not authorized.",
		"syntax error: unexpected token 'FROM' at line 3",
	} {
		if got := secret.Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestHideKeepsTheCause(t *testing.T) {
	err := secret.Hide(fmt.Errorf("bad login tiger: %w", io.EOF), "tiger", "")
	if err.Error() != "bad login ***: EOF" || !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}
