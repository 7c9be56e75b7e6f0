package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gangway/internal/driver/flags"
	"gangway/internal/driver/support"
	"gangway/internal/driver/toolchain"
)

// The runtime reads the program's default device type from this weak symbol.
const defaultDeviceSymbol = "gangway_default_device"

func (b *build) compileAndLink(ctx context.Context, output string) error {
	var inputs []string
	for _, in := range b.Inputs {
		if in.Kind == flags.Object || in.Kind == flags.LinkerFlag {
			inputs = append(inputs, in.Name)
			continue
		}
		objects, err := b.compile(ctx, in)
		if err != nil {
			return err
		}
		inputs = append(inputs, objects...)
	}
	if b.DefaultDevice != "" {
		object := filepath.Join(b.tempDir, "default_device.o")
		text := fmt.Appendf(nil, "const char %s[] = %q;\n", defaultDeviceSymbol, b.DefaultDevice)
		if err := b.compileGenerated(ctx, "default_device.c", text, object); err != nil {
			return err
		}
		inputs = append(inputs, object, "-Wl,--export-dynamic-symbol="+defaultDeviceSymbol)
	}
	return b.link(ctx, append(inputs, b.modules.Archive()), output)
}

func (b *build) link(ctx context.Context, inputs []string, output string) error {
	lib, err := support.Runtime(ctx, b.tools, os.Stderr)
	if err != nil {
		return err
	}
	if strings.Contains(lib, ":") {
		return errorf("programs could not find the runtime in %s, since the loader takes ':' to separate folders", lib).
			WithHelp("move it to a path with no colon")
	}
	// The runtime comes first, since libgomp defines the acc_ routines too and the user may name it.
	runtime := []string{
		"-L" + lib, "-Xlinker", "-rpath", "-Xlinker", lib,
		"-Wl,--push-state,--no-as-needed", "-l:" + support.RuntimeLibrary, "-Wl,--pop-state",
	}
	// CPU kernels use OpenMP even without -mp.
	args := slices.Concat(b.hostFlags(), b.Fortran, []string{"-fopenmp", "-o", output}, runtime, inputs)
	if b.Verbose {
		args = append(args, "-v") // CMake reads the implicit libraries from it
	}
	out, err := b.tools.Run(ctx, toolchain.Command{Program: b.tools.Fortran, Args: args})
	var failure *toolchain.Failure
	if errors.As(err, &failure) {
		fmt.Fprint(os.Stderr, toolchain.LinkerMessages(out.Stderr))
		return errReported
	}
	os.Stdout.Write(out.Stdout)
	fmt.Fprint(os.Stderr, out.Stderr)
	return err
}
