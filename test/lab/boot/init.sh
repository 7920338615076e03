# shellcheck shell=bash
# The lab's first process: init.sh CACHE, run in the lab's folder. It becomes the test host.
# shellcheck source=test/lab/boot/machine.sh
source boot/machine.sh
cache=$1

mount --make-rprivate /
mkdir -p cache log machines/host/{work,root}
mount --bind -o ro "$cache" cache
cd machines/host
cp -a "$cache/adaptations/changes" . # a copy, since a refresh may build them anew
mount -t overlay overlay root -o "userxattr,upperdir=changes,workdir=work,lowerdir=$cache/openstack/root"
enter "$PWD/root" "$(realpath ../..)" /lab/boot/host.sh
