package nvrtc

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestCache(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "kernels")
	t.Setenv("GANGWAY_KERNEL_CACHE", folder)
	// Each call stands for a new process, whose threads all want one kernel.
	process := func(why, version, arch string, want int32) {
		t.Helper()
		var compilations atomic.Int32
		c := &Cache{version: version, folder: sync.OnceValue(privateFolder), compile: func(source, arch string, _ []string) ([]byte, error) {
			compilations.Add(1)
			return []byte(source + arch), nil
		}}
		var threads sync.WaitGroup
		for range 4 {
			threads.Add(1)
			go func() {
				defer threads.Done()
				if image, err := c.Compile("code", arch, nil); string(image) != "code"+arch {
					t.Errorf("%s: got %q, %v", why, image, err)
				}
			}()
		}
		threads.Wait()
		if got := compilations.Load(); got != want {
			t.Errorf("%s: %d compilations, want %d", why, got, want)
		}
	}
	process("empty", "13", "sm_90", 1)
	process("filled", "13", "sm_90", 0)
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	if err := os.Truncate(files[0], 35); err != nil {
		t.Fatal(err)
	}
	process("damaged", "13", "sm_90", 1)
	process("repaired", "13", "sm_90", 0)
	process("another card", "13", "sm_80", 1)
	process("another compiler", "12", "sm_90", 1)
	if err := os.Chmod(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	process("writable by others", "13", "sm_90", 1)
	t.Setenv("GANGWAY_KERNEL_CACHE", filepath.Join(files[0], "below a file"))
	process("impossible folder", "13", "sm_90", 1)
}
