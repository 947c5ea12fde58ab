# The first process of a real node, in the node's new namespaces. It runs in the
# node's directory, and its arguments are the kubelet's.
set -eu

hostname "$NODE_NAME"
for dir in /run /var/lib /var/log; do
	mount -t tmpfs tmpfs "$dir"
done

# The kubelet rewrites these when it starts, and they belong to the whole machine.
for name in $GUARDED_SYSCTLS; do
	copy=/run/$(echo "$name" | tr / .)
	cat "/proc/sys/$name" >"$copy"
	mount --bind "$copy" "/proc/sys/$name"
done

# Each node's machine-wide settings are in a scratch tree of its own, so it counts as a machine of its own.
cat /proc/sys/kernel/random/uuid >/run/boot_id
mount --bind /run/boot_id /proc/sys/kernel/random/boot_id

# The kubelet offers its pods every CPU that it sees.
if [ -n "$NODE_CPUS" ]; then
	echo "$NODE_CPUS" >/run/cpus
	mount --bind /run/cpus /sys/devices/system/cpu/online
fi

# Mounted again in the cgroup namespace, each hierarchy has the node's cgroup as its root.
if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
	umount --lazy /sys/fs/cgroup
	mount -t cgroup2 cgroup2 /sys/fs/cgroup
else
	hierarchies=$(ls /sys/fs/cgroup)
	umount --lazy /sys/fs/cgroup
	mount -t tmpfs tmpfs /sys/fs/cgroup
	while IFS=: read -r _ controllers _; do
		name=${controllers#name=}
		name=${name:-unified}
		echo "$hierarchies" | grep -qx "$name" || continue
		mkdir "/sys/fs/cgroup/$name"
		case $controllers in
		"") mount -t cgroup2 cgroup2 "/sys/fs/cgroup/$name" ;;
		name=*) mount -t cgroup -o "none,$controllers" cgroup "/sys/fs/cgroup/$name" ;;
		*) mount -t cgroup -o "$controllers" cgroup "/sys/fs/cgroup/$name" ;;
		esac
		for controller in $(echo "$name" | tr , ' '); do
			[ "$controller" = "$name" ] || ln -s "$name" "/sys/fs/cgroup/$controller"
		done
	done </proc/self/cgroup
fi
mount --make-rshared /

touch mounted
until [ -e connected ]; do sleep 0.05; done
ip link set lo up
ip address add "$NODE_IP/24" dev eth0
ip link set eth0 up
ip route add default via "$GATEWAY"

containerd --config containerd.toml &
until [ -S containerd.sock ]; do
	kill -0 $!
	sleep 0.05
done
ctr --address containerd.sock --namespace k8s.io images import ../image.tar
# While it waits, the shell also reaps the node's orphans.
kubelet "$@"
