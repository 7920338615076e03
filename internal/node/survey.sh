# Prints what stackctl needs to know of a machine, in sections. It changes nothing.
# The caller sets $state, $sysctls, $paths, $folders and $modules.
set +e
exec 2>/dev/null
section() { printf '\n== %s\n' "$1"; }

section time; date +%s
section release; cat /etc/os-release
section arch; uname -m
section hostname; read -r hostname </proc/sys/kernel/hostname; echo "$hostname"
section cpus; nproc
section memory; grep MemTotal /proc/meminfo
section disk; df -Pk /var/lib
section addresses; ip -o -4 address
section routes; ip -4 route
section units; systemctl list-units --state=active --type=service,socket --plain --no-legend --full
section packages; dpkg-query -W -f '${Package} ${db:Status-Status}\n' || rpm -qa --qf '%{NAME} installed\n'
section modules; cut -d ' ' -f 1 /proc/modules; sed 's|.*/||; s/\.ko$//; y/-/_/' "/lib/modules/$(uname -r)/modules.builtin"
section sysctls; sysctl -e $sysctls
section swap; sed 1d /proc/swaps
section kvm; [ -c /dev/kvm ] && grep -qE '^flags.* (vmx|svm)|^CPU implementer' /proc/cpuinfo && echo yes
section loops; grep -H . /sys/block/loop*/loop/backing_file
section stamps; grep -H . "$state"/parts/*/stamp
section journal; grep -H . "$state"/parts/*/files
section guests; ls /etc/libvirt/qemu/instance-*.xml
section filled; for folder in $folders; do [ -z "$(find "$folder" -type f -print -quit)" ] || echo "$folder"; done
section record; cat "$state/cluster"

written=$(cat "$state"/parts/*/files)
section paths; ls -d $paths $written
section hashes
sha256sum /etc/kubernetes/admin.conf /etc/kubernetes/pki/ca.crt $(echo "$written" | grep ^/etc/)

[ -e "$state/joined" ] && exit 0
# The rest matters only until the node has joined.
# Pods get the file, but not the answers that systemd makes up for the machine's own name.
section resolves; getent -s files hosts "$hostname"
section canonical; timeout 5 getent ahostsv4 "$hostname"
section flags; grep -m 1 ^flags /proc/cpuinfo
section absent; for module in $modules; do modprobe --dry-run --quiet "$module" || echo "$module"; done
section synchronised; timedatectl show --property NTPSynchronized --value
section ports; ss -Hltn
section processes; cat /proc/[0-9]*/comm
section ufw; grep -x ENABLED=yes /etc/ufw/ufw.conf
section selinux; cat /sys/fs/selinux/enforce
exit 0
