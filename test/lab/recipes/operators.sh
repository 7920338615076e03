# shellcheck shell=bash
# The real operators, and the two other programs that pods need and Debian has too old or not at all.
install -D -t root/usr/local/bin files/*
pack root
rm -r root
