package config

import (
	"errors"
	"fmt"
	"reflect"
)

// File is the content of a config file. Relative paths in it start from the folder of Name.
type File struct {
	Name string
	Data []byte
}

// Load reads the files in order, each laid over the ones before, and reports
// every mistake at once. BuiltIn lists the names of the catalogue's stages.
func Load(paths []string, builtIn []string) (*Stack, error) {
	files := make([]File, len(paths))
	for i, path := range paths {
		data, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("read config: %w", err)
		}
		files[i] = File{path, data}
	}
	return ParseFiles(files, builtIn)
}

// Parse is Load for one config that is already in memory.
func Parse(name string, data []byte, builtIn []string) (*Stack, error) {
	return ParseFiles([]File{{name, data}}, builtIn)
}

// ParseFiles is Load for files that are already in memory.
func ParseFiles(files []File, builtIn []string) (*Stack, error) {
	if len(files) == 0 {
		return nil, errors.New("no config file given")
	}
	stack, p, readable := &Stack{}, newProblems(files[0].Name), true
	for _, file := range files {
		d := &document{problems: p, file: file.Name}
		if root := d.parse(file.Data); root == nil {
			readable = false
		} else if !isNull(root) {
			d.decode(root, "", reflect.ValueOf(stack).Elem(), "")
		}
	}
	// Without one of its files the config would seem to have mistakes that it has not.
	if readable {
		stack.setDefaults()
		stack.validate(p, builtIn)
	}
	if err := p.err(); err != nil {
		return nil, err
	}
	stack.positions = p.positions
	return stack, nil
}
