//go:build slow && unix

package airflow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// liveServer is a real Airflow on loopback.
type liveServer struct {
	t                *testing.T
	url, home, token string
}

const livePassword = "only-for-this-test"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installAirflow returns the folder of its programs. The first time, it takes about 550 MB of the user's cache.
func installAirflow(t *testing.T) string {
	cache, err := os.UserCacheDir()
	must(t, err)
	prefix := filepath.Join(cache, "makespan", "airflow-3.1.8")
	finished := filepath.Join(prefix, "installed")
	if _, err := os.Stat(finished); err != nil {
		must(t, os.RemoveAll(prefix))
		output, err := exec.Command("micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge",
			"apache-airflow=3.1.8", "python=3.12", "sqlalchemy<2.1").CombinedOutput()
		if err != nil {
			t.Fatalf("installing Airflow with micromamba: %v\n%s", err, output)
		}
		must(t, os.WriteFile(finished, nil, 0o600))
	}
	return filepath.Join(prefix, "bin")
}

func startAirflow(t *testing.T) *liveServer {
	bin := installAirflow(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := &liveServer{t: t, url: "http://" + listener.Addr().String(), home: t.TempDir()}
	must(t, listener.Close())
	dags, err := filepath.Abs("testdata")
	must(t, err)
	passwords := encode(object{"admin": livePassword, "viewer": livePassword})
	must(t, os.WriteFile(filepath.Join(s.home, "simple_auth_manager_passwords.json.generated"), []byte(passwords), 0o600))
	// Nothing is inherited, so that settings for the developer's own Airflow cannot lead the test to it.
	env := []string{
		"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + s.home, "AIRFLOW_HOME=" + s.home, "PYTHONDONTWRITEBYTECODE=1", "DO_NOT_TRACK=1",
		"AIRFLOW__CORE__DAGS_FOLDER=" + dags, "AIRFLOW__CORE__LOAD_EXAMPLES=False", "AIRFLOW__CORE__EXECUTOR=LocalExecutor",
		"AIRFLOW__CORE__PARALLELISM=3", "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=False",
		"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS=admin:admin,viewer:viewer", "AIRFLOW__CORE__EXECUTION_API_SERVER_URL=" + s.url + "/execution/",
		"AIRFLOW__API__HOST=127.0.0.1", fmt.Sprint("AIRFLOW__API__PORT=", listener.Addr().(*net.TCPAddr).Port), "AIRFLOW__API__BASE_URL=" + s.url,
		"AIRFLOW__API__MAXIMUM_PAGE_LIMIT=3", "AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK=False",
	}
	command := func(args string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, "airflow"), strings.Fields(args)...)
		cmd.Env, cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = env, s.home, &syscall.SysProcAttr{Setpgid: true}, time.Second
		return cmd
	}
	if output, err := command("db migrate").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// The scheduler's log server would listen on every interface.
	for _, args := range []string{"api-server", "scheduler --skip-serve-logs", "dag-processor"} {
		s.keepRunning(command(args))
	}
	s.await("a token", func() bool {
		var reply struct {
			Token string `json:"access_token"`
		}
		text, ok := s.call(http.MethodPost, "/auth/token", object{"username": "admin", "password": livePassword})
		ok = ok && json.Unmarshal([]byte(text), &reply) == nil
		s.token = reply.Token
		return ok
	})
	s.awaitText("/dags/live/tasks", `"gate"`)
	return s
}

func (s *liveServer) keepRunning(cmd *exec.Cmd) {
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	must(s.t, cmd.Start())
	s.t.Cleanup(func() {
		kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		defer time.AfterFunc(10*time.Second, kill).Stop()
		_ = cmd.Wait()
		kill()
		if s.t.Failed() {
			s.t.Logf("%s:\n%s", cmd.Args[1], log.Bytes()[max(log.Len()-1500, 0):])
		}
	})
}

func (s *liveServer) call(method, path string, body object) (reply string, ok bool) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(encode(body)))
	must(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return err.Error(), false
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err == nil && response.StatusCode/100 == 2
}

func (s *liveServer) do(method, path string, body object) string {
	s.t.Helper()
	reply, ok := s.call(method, prefixV2+path, body)
	if !ok {
		s.t.Fatalf("%s %s: %s", method, path, reply)
	}
	return reply
}

func (s *liveServer) await(what string, ready func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *liveServer) awaitText(path, text string) {
	s.t.Helper()
	s.await(text+" in "+path, func() bool {
		reply, ok := s.call(http.MethodGet, prefixV2+path, nil)
		return ok && strings.Contains(reply, text)
	})
}
