// Command stackctl installs and looks after an OpenStack cloud.
package main

import "github.com/stackctl/stackctl/cmd"

func main() { cmd.Main() }
