package openstack

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	clusterBits = 12
	clusterSize = 1 << clusterBits
)

// packQcow2 lays out a header, an L1 table, an L2 table and the data. Clusters of zeros are left out.
func packQcow2(t rapid.TB, raw []byte, compress bool) []byte {
	file := make([]byte, 3*clusterSize)
	put := binary.BigEndian.PutUint64
	copy(file, "QFI\xfb\x00\x00\x00\x02")
	file[23], file[39] = clusterBits, 1
	put(file[24:], uint64(len(raw)))
	put(file[40:], clusterSize)
	put(file[clusterSize:], 2*clusterSize)
	for i, cluster := range slices.Collect(slices.Chunk(raw, clusterSize)) {
		if len(bytes.Trim(cluster, "\x00")) == 0 {
			continue
		}
		entry := uint64(len(file))
		if compress {
			var packed bytes.Buffer
			writer, _ := flate.NewWriter(&packed, flate.BestSpeed)
			_, err := writer.Write(cluster)
			if err := errors.Join(err, writer.Close()); err != nil {
				t.Fatal(err)
			}
			entry, cluster = entry|1<<62, packed.Bytes()
		}
		put(file[2*clusterSize+8*i:], entry)
		file = append(file, cluster...)
	}
	return file
}

func readAs(t rapid.TB, dir string, file []byte, format string) ([]byte, error) {
	path := filepath.Join(dir, "download")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	d, err := openDisk(path, format)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(d)
	if err == nil && int64(len(data)) != d.size {
		t.Fatalf("read %d bytes of the %d announced", len(data), d.size)
	}
	return data, errors.Join(err, d.Close())
}

func TestQcow2BecomesTheDiskItHolds(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var raw []byte
		for _, fill := range rapid.SliceOfN(rapid.ByteRange(0, 2), 1, 12).Draw(t, "clusters") {
			raw = append(raw, bytes.Repeat([]byte{fill, 3 * fill}, clusterSize/2)...)
		}
		got, err := readAs(t, dir, packQcow2(t, raw, rapid.Bool().Draw(t, "compressed")), "raw")
		if err != nil || !bytes.Equal(got, raw) {
			t.Fatalf("got %d bytes of %d, %v", len(got), len(raw), err)
		}
	})
}

func TestAFileIsNeverRelabelled(t *testing.T) {
	raw := bytes.Repeat([]byte("disk"), clusterSize)
	qcow2 := packQcow2(t, raw, false)
	backed := slices.Clone(qcow2)
	backed[14] = 1
	for _, test := range []struct {
		file            []byte
		format, refusal string
	}{
		{raw, "raw", ""},
		{raw, "iso", ""},
		{qcow2, "qcow2", ""},
		{[]byte("\x1f\x8b\x08 a ramdisk"), "ari", ""},
		{raw, "qcow2", "is a raw image, not qcow2"},
		{qcow2, "iso", "is a qcow2 image, not iso"},
		{append([]byte("KDMV"), raw...), "raw", "is a vmdk image"},
		{[]byte("\xfd7zXZ\x00"), "raw", "an xz archive"},
		{[]byte("<!DOCTYPE html>"), "raw", "a web page"},
		{nil, "raw", "empty"},
		{backed, "raw", "backing file"},
		{qcow2[:len(qcow2)-clusterSize-1], "raw", "damaged"},
	} {
		got, err := readAs(t, t.TempDir(), test.file, test.format)
		if test.refusal == "" && (err != nil || !bytes.Equal(got, test.file)) {
			t.Errorf("%.8q as %s was not passed on as it is: %v", test.file, test.format, err)
		}
		if test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)) {
			t.Errorf("%.8q as %s: got %v, want %q", test.file, test.format, err, test.refusal)
		}
	}
}
