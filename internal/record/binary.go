package record

import (
	"encoding/binary"
	"errors"
)

// AppendBinary writes a row compactly, for files that last no longer than a run and its resumption.
func AppendBinary(data []byte, row Row) []byte {
	data = binary.AppendUvarint(data, uint64(len(row)))
	for _, v := range row {
		if data = append(data, byte(v.Kind)); v.Kind != List {
			data = append(binary.AppendUvarint(data, uint64(len(v.Text))), v.Text...)
			continue
		}
		data = binary.AppendUvarint(data, uint64(len(v.Rows())))
		for _, item := range v.Rows() {
			data = AppendBinary(data, item)
		}
	}
	return data
}

// ErrDamaged is data that AppendBinary did not write.
var ErrDamaged = errors.New("a working file is damaged")

// ReadBinary reads one row, whose texts are parts of data, and returns what follows it.
func ReadBinary(data string) (row Row, rest string, err error) {
	count, data, ok := readCount(data)
	row = make(Row, count)
	for i := 0; ok && i < len(row); i++ {
		if ok = data != "" && Kind(data[0]) <= List; !ok {
			break
		}
		row[i].Kind = Kind(data[0])
		if count, data, ok = readCount(data[1:]); row[i].Kind != List {
			row[i].Text, data = data[:count], data[count:]
			continue
		}
		items := make([]Row, count)
		for j := 0; ok && j < len(items); j++ {
			items[j], data, err = ReadBinary(data)
			ok = err == nil
		}
		row[i].rows = &items
	}
	if !ok {
		return nil, "", ErrDamaged
	}
	return row, data, nil
}

func readCount(data string) (count int, rest string, ok bool) {
	n, size := binary.Uvarint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
	if size <= 0 || n > uint64(len(data)-size) {
		return 0, "", false
	}
	return int(n), data[size:], true
}
