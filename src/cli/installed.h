// The installed tree, found from the command's own file, so that the tree may be moved.
#pragma once

// The absolute path of `relative`, such as "lib/heddle". The caller owns the result.
char *installed_path(const char *relative);

// The same for a part that must be there; otherwise ends the command with `advice`.
char *installed_require(const char *relative, const char *advice);
