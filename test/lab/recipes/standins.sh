# shellcheck shell=bash
# The stand-ins of test/standin. They change more often than the other layers.
install -D -t root/usr/local/bin files/*
pack root
rm -r root
