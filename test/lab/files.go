package lab

import (
	"io/fs"
	"os"
	"path/filepath"
)

// emptyFolder makes dir anew, for the lab's root.
func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chown(dir, firstID, firstID)
}

// copyPrograms replaces each program, even one that is running.
func copyPrograms(from, to string, names ...string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, name), content, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// Copy replaces a folder under /lab with the given files, which the lab's root then owns.
func (l *Lab) Copy(name string, files fs.FS) error {
	dir := filepath.Join(l.Dir, name)
	if err := emptyFolder(dir); err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chown(path, firstID, firstID)
	})
}

// Write writes a file under /lab.
func (l *Lab) Write(name, content string) error {
	return os.WriteFile(filepath.Join(l.Dir, name), []byte(content), 0o644)
}
