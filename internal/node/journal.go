package node

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"al.essio.dev/pkg/shellescape"

	"github.com/stackctl/stackctl/internal/node/shell"
)

// stateDir holds what stackctl remembers on a node.
const stateDir = "/var/lib/stackctl"

// journal is one part's folder on a node:
//
//	files      the paths that the part wrote
//	original/  what was at those paths before stackctl, which undo puts back
//	previous/  what was there before the last write
//	stamp      present once the part has taken effect
type journal string

func journalOf(part string) journal { return journal(stateDir + "/parts/" + part) }

// script runs body with the journal's folder in $journal.
func (j journal) script(body string) string {
	return fmt.Sprintf("journal=%s\n(umask 077; mkdir -p \"$journal\")\n%s", shellescape.Quote(string(j)), body)
}

// write replaces a file atomically. The temporary name starts with a dot, which the kubelet
// skips among its manifests. The size is checked because a broken connection looks like the end of the input.
func (j journal) write(
	ctx context.Context, sh shell.Shell, path string, mode fs.FileMode, size int64, content io.Reader,
) error {
	_, err := sh.Run(ctx, j.script(fmt.Sprintf(`file=%s
dir=${file%%/*} new=${file%%/*}/.${file##*/}.new
rm -f "$journal/stamp" "$new"
mkdir -p "$dir"
(umask 077; cat >"$new")
[ "$(wc -c <"$new")" -eq %d ] || { rm "$new"; echo "$file arrived incomplete" >&2; exit 1; }
chmod %o "$new"
backup=original
if grep -qsxF "$file" "$journal/files"; then backup=previous; fi
if [ -e "$file" ] || [ -L "$file" ]; then
	mkdir -p "$journal/$backup$dir"
	cp -a --remove-destination "$file" "$journal/$backup$file"
fi
[ $backup = previous ] || echo "$file" >>"$journal/files"
sync "$new" "$journal/files"
mv -f "$new" "$file"`, shellescape.Quote(path), size, mode)), content)
	return err
}

// restoreFunction defines "restore FILE". It can be repeated after an interruption.
const restoreFunction = `restore() {
	if [ -e "$journal/original$1" ] || [ -L "$journal/original$1" ]; then
		cp -a --remove-destination "$journal/original$1" "$1"
	else
		rm -f "$1"
	fi
}
`

// drop is a script that gives up one file.
func (j journal) drop(path string) string {
	return j.script(restoreFunction + "file=" + shellescape.Quote(path) + `
rm -f "$journal/stamp"
restore "$file"
grep -vxF "$file" "$journal/files" >"$journal/files.new" || true
mv "$journal/files.new" "$journal/files"
rm -f "$journal/original$file"`)
}

// undo is a script that runs first, puts all files back and removes the journal.
func (j journal) undo(first string) string {
	return j.script(restoreFunction + wipeFunction + first + `
touch "$journal/files"
while read -r file; do restore "$file"; done <"$journal/files"
rm -rf "$journal"`)
}

// stamp is a script that runs first and then records that the part is in effect.
func (j journal) stamp(first, stamp string) string {
	return j.script(fmt.Sprintf("rm -f \"$journal/stamp\"\n%s\necho %s >\"$journal/stamp\"",
		first, shellescape.Quote(stamp)))
}
