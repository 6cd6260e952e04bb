// SPDX-License-Identifier: GPL-2.0-or-later
#include "assets.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "cli.h"

static char *find_near_program(const char *folder, const char *name)
{
	char *program = realpath("/proc/self/exe", NULL), *path, *found;

	if (!program)
		fail("cannot tell where this program is: %s", strerror(errno));
	path = format_text("%s/%s/%s", dirname(program), folder, name);
	found = realpath(path, NULL);
	free(path);
	free(program);
	return found;
}

bool is_installed(void)
{
	char *scripts = find_near_program("../share/ssdemu", "scripts");
	bool found = scripts;

	free(scripts);
	return found;
}

char *find_asset(const char *name)
{
	return find_near_program("../lib/ssdemu", name) ?: find_near_program(".", name);
}

char *find_source(const char *name)
{
	char *path = find_near_program("../share/ssdemu", name) ?: find_near_program("..", name);

	if (!path)
		fail("%s is missing from this installation", name);
	return path;
}

char *find_own_qemu(void)
{
	const char *chosen = getenv("SSDEMU_QEMU");
	char *path = chosen ? format_text("%s", chosen) : find_asset("qemu/qemu-system-x86_64");

	if (!path && is_installed())
		fail("the QEMU with ssdemu-nvme is not installed; install the package ssdemu-qemu, "
		     "or run 'make qemu' before 'make install'");
	if (!path)
		fail("the QEMU with ssdemu-nvme is not built; run 'make qemu'");
	return path;
}
