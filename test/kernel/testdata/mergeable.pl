# Leaves behind a sleeping process with 16 MiB that ksmd may scan, and can never merge.
# The system calls have their numbers on amd64.
use strict;
use constant {READ => 0, MMAP => 9, MADVISE => 28};
use constant {PROT_READ_WRITE => 0x3, MAP_PRIVATE_ANONYMOUS => 0x22, MADV_MERGEABLE => 12};

my $size = 16 << 20;
my $memory = syscall(MMAP, 0, $size, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
open(my $random, "<", "/dev/urandom") or die "open: $!";
syscall(READ, fileno($random), $memory, $size) == $size or die "read: $!";
syscall(MADVISE, $memory, $size, MADV_MERGEABLE) == 0 or die "madvise: $!";
exit if fork;
sleep;
