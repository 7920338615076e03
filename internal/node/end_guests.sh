# Ends Nova's guests, which outlive their pods by design, and deletes them.
# It prints each folder that it could not empty.
# The caller defines wipe, and sets $folders and, in tests, $root.

# libvirtd goes first, so that it starts nothing again.
for file in "$root"/run/libvirtd.pid "$root"/run/libvirt/qemu/driver.pid "$root"/run/libvirt/qemu/instance-*.pid \
	"$root"/run/libvirt/qemu/swtpm/*-instance-*.pid "$root"/run/virtlogd.pid; do
	pid=$(cat "$file" 2>/dev/null) || continue
	# The file may be older than the process that now has its number.
	case $(cat "/proc/$pid/comm" 2>/dev/null) in
	libvirtd | virtlogd | qemu* | kvm | swtpm) kill -KILL "$pid" || [ ! -e "/proc/$pid" ] ;;
	esac
done
rm -f "$root"/etc/libvirt/qemu/instance-*.xml "$root"/run/libvirt/qemu/instance-*

for place in $folders; do
	place=$root$place
	# The guests' disks often have a disk of their own. Any other mount, such as a volume over NFS, is left as it is.
	[ -L "$place" ] || wipe "$place/instances" || true
	wipe "$place" || echo "$place"
done
