package rest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"makespan/internal/source/rest"
)

func ignore(rest.Reply) error { return nil }

func TestTokenIsRenewedOnceAndNeverShown(t *testing.T) {
	var issued, oldestValid atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var credentials struct{ Username, Password string }
		if r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&credentials) == nil && credentials.Password == `pa"ss` {
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"access_token":"opaque-%d"}`, issued.Add(1))
			return
		}
		var number int32
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if _, err := fmt.Sscanf(token, "opaque-%d", &number); err != nil || number < oldestValid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode(map[string]string{"detail": token + " has expired"})
		}
	}))
	defer server.Close()
	connect := func(connection rest.Connection) *rest.Client {
		connection.URL = server.URL
		client, err := rest.NewClient(connection)
		if err != nil {
			t.Fatal(err)
		}
		return client.LoggingInAt("/auth/token")
	}
	client := connect(rest.Connection{User: "me", Password: `pa"ss`})
	for _, step := range []struct {
		client              *rest.Client
		oldestValid, issued int32
		fails               bool
	}{
		{client, 1, 1, false},
		{client, 1, 1, false},
		{client, 2, 2, false},
		{client, 99, 3, true},
		{connect(rest.Connection{Token: "opaque-7\n"}), 1, 3, false},
		{connect(rest.Connection{Token: "opaque-7", User: "me", Password: `pa"ss`}), 99, 3, true},
		{connect(rest.Connection{User: "me", Password: "wrong"}), 1, 3, true},
	} {
		oldestValid.Store(step.oldestValid)
		err := step.client.Get(t.Context(), "/x", ignore)
		if (err != nil) != step.fails || issued.Load() != step.issued || strings.Contains(fmt.Sprint(err), "opaque") {
			t.Errorf("%+v: %d tokens issued, %v", step, issued.Load(), err)
		}
	}
}
