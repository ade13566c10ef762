package source

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A look is how a file was when it was read.
type look struct {
	File string `json:"file"`
	// Beside is set if the file is read with its neighbours.
	Beside string `json:"beside,omitempty"`
}

func (l look) holds(path string, folders folderStamps) bool {
	stamp, err := stampOf(path)
	return err == nil && stamp == l.File && (l.Beside == "" || l.Beside == folders.of(filepath.Dir(path)))
}

func stampOf(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", pathError(path, err)
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

// folderStamps sums up the JSON files of each folder once a sync, before any of them is read.
type folderStamps map[string]string

func (f folderStamps) of(folder string) string {
	if f[folder] == "" {
		// What cannot be seen is left out, so the sum changes when it can.
		entries, _ := os.ReadDir(folder)
		sum := fnv.New64a()
		for _, entry := range entries {
			if name := entry.Name(); name[0] != '.' && strings.Contains(strings.ToLower(name), ".json") {
				stamp, _ := stampOf(filepath.Join(folder, name))
				fmt.Fprintln(sum, name, stamp)
			}
		}
		f[folder] = strconv.FormatUint(sum.Sum64(), 36)
	}
	return f[folder]
}
