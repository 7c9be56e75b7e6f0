package tests

import (
	"errors"
	"os"
	"testing"

	"gangway/internal/rt/cuda/nvrtc"
)

// compileCUDA has NVRTC compile generated kernels, which needs no GPU.
func compileCUDA(t *testing.T, source []byte) {
	for _, facts := range []string{"0", "7"} { // the variants that assume nothing and everything
		_, err := nvrtc.Compile(string(source), "sm_90", []string{"-DGW_FACTS=" + facts})
		if errors.Is(err, nvrtc.ErrNotFound) && os.Getenv("CI") != "true" {
			t.Skip(err)
		}
		if err != nil {
			t.Error(err)
		}
	}
}
