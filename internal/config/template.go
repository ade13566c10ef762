package config

import (
	"cmp"
	_ "embed" // for the template
	"errors"
	"fmt"
	"io/fs"
	"os"
)

//go:embed template.yaml
var template []byte

// WriteTemplate writes a commented configuration. It is private to its owner, as it may come to hold passwords.
func WriteTemplate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and was left as it is", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(template)
	return cmp.Or(err, file.Close())
}
