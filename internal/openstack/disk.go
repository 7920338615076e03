package openstack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	qcow2reader "github.com/lima-vm/go-qcow2reader"
	"github.com/lima-vm/go-qcow2reader/image/qcow2"

	"github.com/stackctl/stackctl/internal/ensure"
)

// disk reads an image file in the format that Glance is told, converting as it goes.
type disk struct {
	io.Closer
	content      io.ReaderAt
	size, offset int64
	// report hears of every tenth of the way.
	report func(percent int64)
}

// openDisk refuses a file that is not in the format and cannot be converted to it.
func openDisk(path, format string) (*disk, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	d := &disk{Closer: file, report: func(int64) {}}
	if d.content, d.size, err = contentAs(file, format); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return d, nil
}

func contentAs(file *os.File, format string) (io.ReaderAt, int64, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	if info.Size() == 0 {
		return nil, 0, errors.New("the download is empty")
	}
	if format == "aki" || format == "ari" {
		return file, info.Size(), nil
	}
	head := make([]byte, 512)
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	if what := notADisk(head); what != "" {
		return nil, 0, fmt.Errorf("the download is %s, not a disk image", what)
	}
	// Bytes 8 to 15 locate the name of a backing file, which the reader would open on this machine.
	if bytes.HasPrefix(head, []byte(qcow2.Magic)) && !bytes.Equal(head[8:16], make([]byte, 8)) {
		return nil, 0, errors.New("the download is a qcow2 image that needs a backing file")
	}
	opened, err := qcow2reader.Open(file)
	if err != nil {
		return nil, 0, err
	}
	switch found := string(opened.Type()); {
	case found == format, found == "raw" && format == "iso":
		return file, info.Size(), nil
	case found == "qcow2" && format == "raw":
		return opened, opened.Size(), opened.Readable()
	default:
		return nil, 0, fmt.Errorf("the download is a %s image, not %s, and only qcow2 can be converted, to raw",
			found, format)
	}
}

// notADisk recognises what would otherwise pass for a raw image, which has no signature.
func notADisk(head []byte) string {
	for signature, what := range map[string]string{
		"\x1f\x8b\x08": "a gzip archive", "\xfd7zXZ\x00": "an xz archive", "BZh": "a bzip2 archive",
		"\x28\xb5\x2f\xfd": "a zstd archive", "PK\x03\x04": "a zip archive",
		"<!DOCTYPE": "a web page", "<!doctype": "a web page", "<html": "a web page",
	} {
		if bytes.HasPrefix(head, []byte(signature)) {
			return what
		}
	}
	return ""
}

func (d *disk) Read(p []byte) (int, error) {
	if d.offset >= d.size {
		return 0, io.EOF
	}
	n, err := d.content.ReadAt(p[:min(int64(len(p)), d.size-d.offset)], d.offset)
	if tenths := (d.offset + int64(n)) * 10 / d.size; tenths > d.offset*10/d.size {
		d.report(tenths * 10)
	}
	d.offset += int64(n)
	// The qcow2 reader also says EOF at the end of a compressed cluster.
	if err == nil || n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, ensure.Permanent(fmt.Errorf("the download is damaged at byte %d of the disk: %w", d.offset, err))
}
