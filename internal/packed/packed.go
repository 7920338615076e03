// Package packed is the encoding of everything stored in a Secret: JSON, gzipped.
package packed

import (
	"bytes"
	standardgzip "compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// SecretLimit is the most data that a Secret may hold.
const SecretLimit = 1 << 20

// unpackedLimit is far above anything that packs into a Secret honestly.
const unpackedLimit = 256 << 20

// writers are reused because each allocates a megabyte.
var writers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Marshal encodes a value.
func Marshal[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	writer := writers.Get().(*gzip.Writer)
	defer writers.Put(writer)
	writer.Reset(&packed)
	err := errors.Join(json.NewEncoder(writer).Encode(value), writer.Close())
	return packed.Bytes(), err
}

// MarshalTight is Marshal at the helm program's compression, which is slow and a little smaller.
func MarshalTight[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := standardgzip.NewWriterLevel(&packed, standardgzip.BestCompression)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(writer).Encode(value), writer.Close())
	return packed.Bytes(), err
}

// Unmarshal decodes a value.
func Unmarshal[T any](packed []byte) (value T, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return value, err
	}
	err = json.NewDecoder(io.LimitReader(reader, unpackedLimit)).Decode(&value)
	return value, err
}
