package secret_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"makespan/internal/secret"
)

func FuzzASecretIsMaskedWhateverFollows(f *testing.F) {
	f.Add(`mysql -p'x' --token a {"password": "b\"c"} Authorization: Basic YTpi <pwd>d</pwd>`)
	f.Add(`IDENTIFIED BY 'é'; ;pwd=a b; curl -u a:b https://u:p@h?sig=1 auth=("a", "b")`)
	f.Fuzz(func(t *testing.T, after string) {
		if strings.Contains(after, "hunter") || !utf8.ValidString(after) {
			return
		}
		for _, form := range []string{"password=hunter2", `{"api_key": "hunter2"}`, "postgres://me:hunter2@host", "--token hunter2", "Bearer hunter2hunter2"} {
			if masked := secret.Mask(form + " " + after); strings.Contains(masked, "hunter") || !utf8.ValidString(masked) {
				t.Errorf("%q became %q", form+" "+after, masked)
			}
		}
	})
}
