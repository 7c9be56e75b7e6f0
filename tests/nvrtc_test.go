package tests

import (
	"errors"
	"os"
	"testing"

	"gangway/internal/rt/cuda/nvrtc"
)

// compileCUDA has NVRTC compile generated kernels, which needs no GPU.
func compileCUDA(t *testing.T, source []byte) {
	_, err := nvrtc.Compile(string(source), "sm_90", nil)
	if errors.Is(err, nvrtc.ErrNotFound) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Error(err)
	}
}
