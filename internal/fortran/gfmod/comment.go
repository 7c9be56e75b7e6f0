package gfmod

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The fixed part of a gzip header (RFC 1952), and the flags of the fields that may follow it.
const (
	headerSize  = 10
	flagsAt     = 3
	flagComment = 1 << 4
)

// maxText bounds what a damaged file can make us allocate.
const maxText = 1 << 30

// SetComment atomically rewrites the gzip comment of the module file at path.
// A file that already has this comment is left untouched.
func SetComment(path, comment string) error {
	text, old, err := unpack(path)
	if err != nil || old == comment {
		return err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Comment = comment
	_, err = w.Write(text)
	if err := errors.Join(err, w.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return replace(path, packed.Bytes())
}

// replace gives the file new contents in one step, and keeps its permissions.
func replace(path string, contents []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = f.Write(contents)
	if err = errors.Join(err, f.Chmod(info.Mode().Perm()), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

// ReadComment returns the gzip comment of the module file at path, without unpacking the rest.
func ReadComment(path string) (string, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	comment, _ := cutComment(file)
	return comment, nil
}

// cutComment takes the comment out of a gzip file, since compress/gzip writes
// comments of any length but reads only short ones.
func cutComment(file []byte) (comment string, rest []byte) {
	if len(file) < headerSize || file[flagsAt] != flagComment {
		return "", file
	}
	latin1, body, _ := bytes.Cut(file[headerSize:], []byte{0})
	runes := make([]rune, len(latin1))
	for i, b := range latin1 {
		runes[i] = rune(b)
	}
	rest = append(bytes.Clone(file[:headerSize]), body...)
	rest[flagsAt] = 0
	return string(runes), rest
}

// unpack returns the text and the comment of a module file.
func unpack(path string) (text []byte, comment string, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	comment, file = cutComment(file)
	r, err := gzip.NewReader(bytes.NewReader(file))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(r, maxText))
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s is not a gfortran module file: %w", path, err)
	}
	return text, comment, nil
}
