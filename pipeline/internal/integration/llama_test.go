//go:build integration && llm

package integration

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

// realModel is the value for llm.model, on llama.cpp and behind LiteLLM.
const realModel = "local"

// modelFile is the GGUF file that SKILLMEND_TEST_GGUF names, else a small model from the hub, fetched once.
func modelFile(t *testing.T) string {
	if path := os.Getenv("SKILLMEND_TEST_GGUF"); path != "" {
		return path
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	convert := exec.CommandContext(t.Context(), testkit.Tool(t, "gguf-python"), filepath.Join("testdata", "smollm_gguf.py"),
		"HuggingFaceTB/SmolLM2-135M-Instruct", filepath.Join(cache, "skillmend", "models"))
	convert.Stderr = os.Stderr
	path, err := convert.Output()
	if err != nil {
		t.Fatalf("get the model: %v; SKILLMEND_TEST_GGUF can name a file instead", err)
	}
	return strings.TrimSpace(string(path))
}

// startLlama serves the model with a context of so many tokens until the test ends, and returns the value for llm.base_url.
func startLlama(t *testing.T, contextTokens int) string {
	return serveModel(t, "/health", nil, testkit.Tool(t, "llama-server"), "--model", modelFile(t), "--alias", realModel, "--offline",
		"--ctx-size", strconv.Itoa(contextTokens), "--parallel", "1", "--seed", "1",
		// conda-forge's build has no instructions for half precision, so these halve the time of a reply.
		"--flash-attn", "off", "--cache-type-k", "f32", "--cache-type-v", "f32",
		"--threads", cmp.Or(os.Getenv("SKILLMEND_TEST_THREADS"), "1"))
}

// startLiteLLM puts a proxy that wants key before upstream, and returns the value for llm.base_url.
func startLiteLLM(t *testing.T, upstream, key string) string {
	p := testkit.NewProject(t)
	p.Write("litellm.yaml", fmt.Sprintf(`
model_list:
  - model_name: %[1]s
    litellm_params: {model: openai/%[1]s, api_base: %[2]q, api_key: none}
general_settings: {master_key: %[3]q}
`, realModel, upstream, key))
	return serveModel(t, "/health/liveliness", []string{"LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True"},
		testkit.Tool(t, "litellm"), "--config", p.Path("litellm.yaml"), "--telemetry", "False")
}

func serveModel(t *testing.T, healthPath string, env []string, program string, args ...string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()

	var log strings.Builder
	p := testkit.NewProject(t)
	p.Env = append(p.Env, env...)
	server := p.Command(program, append(args, "--host", host, "--port", port)...)
	server.Stdout, server.Stderr = &log, &log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		t.Logf("%s used %s of CPU", filepath.Base(program), (server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Round(time.Second))
	})

	address, client := "http://"+net.JoinHostPort(host, port), http.Client{Timeout: 10 * time.Second}
	for deadline := time.After(5 * time.Minute); ; {
		if response, err := client.Get(address + healthPath); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return address + "/v1"
			}
		}
		select {
		case <-ended:
			t.Fatalf("%s ended:\n%s", program, &log)
		case <-deadline:
			t.Fatalf("%s did not start in time", program)
		case <-time.After(250 * time.Millisecond):
		}
	}
}
