package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"

	"github.com/trawl/trawl/internal/appendfile"
	"github.com/trawl/trawl/internal/table"
)

// A row names its fields, since the columns of items are known only at the end.
type row []table.Field

// appendRows adds one frame to the spool: a length, then that many bytes of Snappy-compressed gob.
func appendRows(spool io.Writer, rows []row) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(rows); err != nil {
		return err
	}
	packed := snappy.Encode(nil, encoded.Bytes())
	_, err := spool.Write(append(binary.BigEndian.AppendUint64(nil, uint64(len(packed))), packed...))
	return err
}

func eachSpooled(spool *appendfile.File, visit func(row) error) error {
	source := io.NewSectionReader(spool, 0, spool.Size())
	for {
		var length int64
		if err := binary.Read(source, binary.BigEndian, &length); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		rows, err := readFrame(io.LimitReader(source, length))
		if err != nil {
			return fmt.Errorf("%s is damaged: %w", spool.Name(), err)
		}
		for _, r := range rows {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

func readFrame(frame io.Reader) (rows []row, err error) {
	packed, err := io.ReadAll(frame)
	if err != nil {
		return nil, err
	}
	encoded, err := snappy.Decode(nil, packed)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&rows)
	return rows, err
}
