/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file of the trace property: a row of CSV for each range that completes.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "device.h"

bool ssdemu_open_trace(SsdemuNvme *ssd, Error **errp)
{
    char line[SSD_LINE_MAX];

    if (!ssd->trace_path) {
        return true;
    }
    ssd->trace = fopen(ssd->trace_path, "we");
    if (!ssd->trace) {
        error_setg_file_open(errp, errno, ssd->trace_path);
        return false;
    }
    ssd_format_trace_header(line);
    fprintf(ssd->trace, "%s\n", line);
    return true;
}

void ssdemu_trace(SsdemuNvme *ssd, const struct ssd_command *command)
{
    char line[SSD_LINE_MAX];

    for (uint32_t i = 0; i < ssd_range_count(command); i++) {
        ssd_format_trace_row(command, i, line);
        fprintf(ssd->trace, "%s\n", line);
    }
}

void ssdemu_close_trace(SsdemuNvme *ssd)
{
    FILE *trace = g_steal_pointer(&ssd->trace);
    bool failed = trace && ferror(trace);

    if (trace && (fclose(trace) || failed)) {
        error_report("ssdemu-nvme: %s is incomplete: %s", ssd->trace_path,
                     strerror(errno));
    }
}
