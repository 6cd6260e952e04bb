// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine as a libvirt domain. */
#include <iconv.h>
#include <string.h>

#include "common/gnuplot.h"
#include "vm.h"

static bool is_utf8(const char *text)
{
	size_t left_bytes = strlen(text), room_bytes = 4 * left_bytes;
	char *converted = allocate(room_bytes, 1), *in = (char *)text, *out = converted;
	iconv_t converter = iconv_open("UTF-32LE", "UTF-8");
	bool valid = iconv(converter, &in, &left_bytes, &out, &room_bytes) != (size_t)-1;

	iconv_close(converter);
	free(converted);
	return valid;
}

/* One line of markup around the user's @text. */
static void print_line(FILE *xml, const char *before, const char *text, const char *after)
{
	for (const char *c = text; *c; c++)
		if ((unsigned char)*c < ' ')
			refuse("'%s' has a control character, which XML cannot hold", text);
	if (!is_utf8(text))
		refuse("'%s' is not UTF-8, which XML needs", text);
	fputs(before, xml);
	print_html_text(xml, text);
	fprintf(xml, "%s\n", after);
}

static void print_machine(FILE *xml, const struct vm *vm)
{
	print_line(xml, "  <name>ssdemu-", basename(vm->image), "</name>");
	fprintf(xml, "  <memory unit='MiB'>%" PRIu64 "</memory>\n", vm->memory_bytes >> 20);
	fprintf(xml, "  <vcpu>%" PRIu64 "</vcpu>\n", vm->cpus);
	fputs("  <os>\n    <type arch='x86_64' machine='q35'>hvm</type>\n", xml);
	if (vm->uefi) {
		print_line(xml, "    <loader readonly='yes' type='pflash'>", vm->firmware_code,
			   "</loader>");
		print_line(xml, "    <nvram>", vm->firmware_variables, "</nvram>");
	}
	fputs("  </os>\n  <features><acpi/><apic/></features>\n", xml);
	fprintf(xml, "  <cpu mode='%s'/>\n", vm->with_kvm ? "host-passthrough" : "maximum");
}

static void print_devices(FILE *xml, const struct vm *vm)
{
	fputs("  <devices>\n", xml);
	print_line(xml, "    <emulator>", vm->qemu, "</emulator>");
	if (vm->cdrom) {
		fputs("    <disk type='file' device='cdrom'>\n"
		      "      <driver name='qemu' type='raw'/>\n",
		      xml);
		print_line(xml, "      <source file='", vm->cdrom, "'/>");
		fprintf(xml,
			"      <target dev='sda' bus='sata'/>\n"
			"      <readonly/>\n"
			"      <boot order='%d'/>\n"
			"    </disk>\n",
			CDROM_BOOT_ORDER);
	}
	fputs("    <interface type='user'><model type='e1000e'/></interface>\n"
	      "    <controller type='usb' model='qemu-xhci'/>\n"
	      "    <input type='tablet' bus='usb'/>\n"
	      "    <graphics type='vnc' autoport='yes' listen='127.0.0.1'/>\n"
	      "    <video><model type='vga'/></video>\n"
	      "    <serial type='pty'/>\n"
	      "  </devices>\n",
	      xml);
}

static void print_qemu_arguments(FILE *xml, const struct vm *vm)
{
	struct words words = {};

	add_drive_options(&words, vm);
	add_word_list(&words, (const char *const *)vm->qemu_arguments);
	fputs("  <qemu:commandline>\n", xml);
	for (size_t i = 0; i < words.count; i++)
		print_line(xml, "    <qemu:arg value='", words.items[i], "'/>");
	fputs("  </qemu:commandline>\n", xml);
	free_words(&words);
}

char *format_domain(const struct vm *vm)
{
	size_t size;
	char *text;
	FILE *xml = open_text_stream(&text, &size);

	fprintf(xml, "<domain type='%s' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>\n",
		vm->with_kvm ? "kvm" : "qemu");
	print_machine(xml, vm);
	print_devices(xml, vm);
	print_qemu_arguments(xml, vm);
	fputs("</domain>\n", xml);
	fclose(xml);
	return text;
}
