package airflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
)

const (
	pageLimit    = 100
	listAttempts = 4
)

var errUnsteady = errors.New("the list kept changing while its pages were read")

// list reads every page of a path that ends in a query. With errUnsteady it also returns the rows of its last attempt.
func list[T any, K comparable](ctx context.Context, a *api, path string, key func(T) K, decode func([]byte) ([]T, error)) (rows []T, err error) {
	if !strings.HasSuffix(path, "?") {
		path += "&"
	}
	for range listAttempts {
		var whole bool
		if rows, whole, err = listOnce(ctx, a, path, key, decode); whole || err != nil {
			return rows, err
		}
	}
	return rows, fmt.Errorf("%s%s%s: %w", a.address, a.prefix, strings.TrimRight(path, "?&"), errUnsteady)
}

// listOnce advances by the rows received, as the server cuts the limit silently. Each page repeats the last row of
// the one before: if it begins with a new one, an earlier row has left the list and others may have slipped past.
func listOnce[T any, K comparable](ctx context.Context, a *api, path string, key func(T) K, decode func([]byte) ([]T, error)) (rows []T, whole bool, err error) {
	seen, leastTotal, whole := map[K]bool{}, math.MaxInt, true
	for offset, overlap := 0, 0; ; {
		var total int
		batch, err := get(ctx, a, fmt.Sprintf("%slimit=%d&offset=%d", path, pageLimit, offset), func(reply []byte) ([]T, error) {
			batch, err := decode(reply)
			if err == nil {
				total, err = decodeTotal(reply)
			}
			return batch, err
		})
		if err != nil {
			return nil, false, err
		}
		if overlap > 0 && (len(batch) == 0 || !seen[key(batch[0])]) {
			whole = false
		}
		for _, row := range batch {
			if !seen[key(row)] {
				seen[key(row)], rows = true, append(rows, row)
			}
		}
		leastTotal = min(leastTotal, total)
		if len(batch) == 0 || offset+len(batch) >= total {
			return rows, whole && len(rows) >= leastTotal, nil
		}
		overlap = min(len(batch)-1, 1)
		offset += len(batch) - overlap
	}
}

func decodeTotal(reply []byte) (int, error) {
	var body struct {
		Total *int `json:"total_entries"`
	}
	if json.Unmarshal(reply, &body) != nil || body.Total == nil {
		return 0, errors.New("the reply has no total_entries, so it cannot be known to be whole")
	}
	return *body.Total, nil
}
