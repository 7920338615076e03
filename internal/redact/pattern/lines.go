package pattern

// The lines of configuration files.
var (
	// Section matches an INI file's heading, and gives its name.
	Section = lazy(`^\s*\[+([^\[\]]+)\]+\s*$`)
	// Setting matches "name = value" and "name: value", and gives all that precedes the value, the name and the value.
	Setting = lazy(`^(\s*(?:- |export )?["']?([\w./-]+)["']?(?:\s*=\s*|\s*:\s+|:$|["']:))([^=].*)?$`)
	// Directive matches "name value", and gives the same.
	Directive = lazy(`^(\s*([\w.-]+)\s+)(\S.*)$`)
	// KeyLine matches a line that can only be key material.
	KeyLine = lazy(`^\s*[A-Za-z0-9+/]{24,}=*\s*$`)
)
