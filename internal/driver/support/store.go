// Package support provides the files that compiled programs need besides the
// user's own: the runtime library, and the Fortran modules and headers.
//
// What must be built on the user's machine is built once, into a folder of the
// data folder whose name holds a hash of its inputs. Programs find the runtime
// there by rpath, so it is not a cache and nothing in it is ever replaced.
package support

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"gangway/internal/diag"
)

// files holds contents by slash-separated path.
type files map[string][]byte

// readFiles returns what fsys holds under root, but for tests.
func readFiles(fsys fs.FS, root string) (files, error) {
	all := files{}
	err := fs.WalkDir(fsys, root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
			all[strings.TrimPrefix(path, root+"/")], err = fs.ReadFile(fsys, path)
		}
		return err
	})
	return all, err
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// hash identifies the files together with the way in which they are built.
func (f files) hash(recipe ...string) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q\n", recipe)
	for _, name := range f.names() {
		fmt.Fprintf(h, "%q %d\n%s", name, len(f[name]), f[name])
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}

func (f files) write(dir string) error {
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func dataDir() (string, error) {
	if dir := os.Getenv("GANGWAY_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "gangway"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "gangway"), err
}

// install returns the data folder's subfolder of this name, which fill makes if
// it is missing. Of the builds that race for it, one fills it and the others wait.
func install(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	root, err := dataDir()
	if err != nil {
		return "", unwritable(err)
	}
	dir := filepath.Join(root, name)
	if exists(dir) {
		return dir, nil
	}
	held, err := lock(ctx, dir+".lock")
	if err != nil {
		return "", unwritable(err)
	}
	defer held.Close()
	if exists(dir) {
		return dir, nil
	}
	partial := dir + ".partial"
	defer os.RemoveAll(partial)
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o777)); err != nil {
		return "", unwritable(err)
	}
	if err := fill(partial); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}

// lock returns a file that holds the lock until it is closed. It polls, since a
// blocked flock cannot be cancelled.
func lock(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			file.Close()
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unwritable(err error) error {
	return diag.Errorf(diag.Pos{}, "cannot write Gangway's data folder: %v", err).
		WithHelp("set GANGWAY_DATA_DIR to a lasting folder that you can write")
}
