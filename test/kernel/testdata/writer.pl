# Writes about 100 MiB a second past the page cache. It uses too little CPU to be caught by that.
# The system calls have their numbers on amd64.
use strict;
use Fcntl qw(O_CREAT O_DIRECT O_WRONLY);
use constant {MMAP => 9, PWRITE => 18};
use constant {PROT_READ_WRITE => 0x3, MAP_PRIVATE_ANONYMOUS => 0x22};

my $size = 4 << 20;
# O_DIRECT needs an aligned buffer.
my $memory = syscall(MMAP, 0, $size, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
sysopen(my $file, "/var/tmp/written", O_CREAT | O_DIRECT | O_WRONLY) or die "open: $!";
while (syscall(PWRITE, fileno($file), $memory, $size, 0) == $size) {
	select(undef, undef, undef, 0.04);
}
die "write: $!";
