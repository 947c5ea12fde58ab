# Makes a VM's disk from the Debian in $SYSTEM and the files in ./upper. It runs in the
# VM's directory, in namespaces of its own, and its arguments are image archives.
set -eu
PATH=$PATH:/usr/sbin:/usr/bin

mkdir root work images
mount -t overlay -o "lowerdir=$SYSTEM,upperdir=upper,workdir=work" overlay root
rm -rf root/var/cache/apt root/var/lib/apt root/usr/share/doc root/usr/share/locale
install "$KUBELET" root/usr/local/bin/kubelet
cp "$TLS_CERT" "$TLS_KEY" "$TLS_CA" root/etc/kubernetes
cp root/boot/vmlinuz-* vmlinuz
cp root/boot/initrd.img-* initrd.img

# Timers would be noise, and so would a login session for each command.
chroot root systemctl enable kubelet systemd-networkd
chroot root systemctl mask timers.target getty.target
echo "UsePAM no" >root/etc/ssh/sshd_config.d/lab.conf

# The guest's containerd imports the images here, where it need not be emulated.
mkdir -p root/var/lib/containerd
mount --bind images root/var/lib/containerd
mount -t proc proc root/proc
mount -t tmpfs tmpfs root/run
echo 'disabled_plugins = ["cri"]' >root/run/import.toml
chroot root containerd --config /run/import.toml &
for archive; do
	chroot root ctr --connect-timeout 1m --namespace k8s.io images import - <"$archive"
done
kill $!
wait
umount root/proc root/run

# Without these options the guest would go on to format the disk in the background.
"$MKE2FS" -q -t ext4 -E lazy_itable_init=0,lazy_journal_init=0 -d root root.img 4G
