//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

func comparisons() []comparison {
	return slices.Concat(matillionCases(), tableCases(), dbtCases(), airflowCases(), historyCases(), alertCases(), capacityCases(), exampleCases())
}

// written is an input of our own making.
func written(name string, write func(w io.Writer)) input {
	return input{name, func(path string) error { return writeFile(path, write) }}
}

func writeFile(path string, write func(w io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	write(buffered)
	return errors.Join(buffered.Flush(), file.Close())
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
