/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking at a running drive and changing it, for the monitor and for
 * guest-control. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "device.h"

void ssdemu_get_status(SsdemuNvme *ssd, struct ssd_status *status)
{
    ssdemu_catch_up(ssd);
    ssd_get_status(ssd->drive, status);
}

void ssdemu_format_report(SsdemuNvme *ssd, char text[SSD_REPORT_MAX])
{
    g_autofree char *name = object_property_get_str(OBJECT(ssd), "model",
                                                    &error_abort);
    struct ssd_status status;

    ssdemu_get_status(ssd, &status);
    ssd_meter_roll(&ssd->meter, ssdemu_now_ns());
    ssd_format_report(name, &status, &ssd->meter, ssdemu_now_ns(), text);
}

bool ssdemu_change(SsdemuNvme *ssd, const struct ssd_key *key,
                   const char *value, struct ssd_error *error)
{
    BlockBackend *blk = ssdemu_blk(ssd);
    bool caches;

    ssdemu_catch_up(ssd);
    if (!ssd_change(ssd->drive, key, value, error)) {
        return false;
    }
    ssdemu_catch_up(ssd);
    caches = ssd_has_volatile_cache(ssd_drive_settings(ssd->drive));
    if (!caches && blk_enable_write_cache(blk)) {
        blk_flush(blk);
    }
    blk_set_enable_write_cache(blk, caches);
    return true;
}

bool ssdemu_inject(SsdemuNvme *ssd, const char *text, struct ssd_error *error)
{
    struct ssd_fault fault;

    ssdemu_catch_up(ssd);
    if (!ssd_parse_fault(text, &fault, error) ||
        !ssd_inject(ssd->drive, &fault, ssdemu_now_ns(), error)) {
        return false;
    }
    ssdemu_catch_up(ssd);
    /* Whoever cuts or restores the power may count on the data being settled on
     * return. */
    while (ssd->rolling_back) {
        aio_poll(qemu_get_aio_context(), true);
    }
    ssdemu_check_health(ssd);
    return true;
}

static bool ssdemu_assign(SsdemuNvme *ssd, char *text, struct ssd_error *error)
{
    char *equals = strchr(text, '=');
    const struct ssd_key *key;

    if (equals) {
        *equals = '\0';
    }
    key = ssd_find_key(ssd_strip(text));
    if (!equals || !key) {
        snprintf(error->text, sizeof(error->text),
                 "expected KEY=VALUE with a key of the drive");
        return false;
    }
    return ssdemu_change(ssd, key, ssd_strip(equals + 1), error);
}

static uint16_t ssdemu_take_text(SsdemuNvme *ssd, uint32_t kind, char *text)
{
    bool good =
        (kind == SSD_TEXT_SET && ssdemu_assign(ssd, text, &ssd->guest_error)) ||
        (kind == SSD_TEXT_FAULT && ssdemu_inject(ssd, text, &ssd->guest_error));

    return good ? NVME_SUCCESS : NVME_INVALID_FIELD | NVME_DNR;
}

uint16_t ssdemu_text_cmd(SsdemuNvme *ssd, NvmeRequest *req)
{
    g_autofree char *text = g_malloc0(SSD_NVME_TEXT_BYTES + 1);
    uint32_t kind = le32_to_cpu(req->cmd.cdw12);

    if (req->cmd.opcode == SSD_NVME_SEND_TEXT) {
        req->status =
            ssdemu_bounce(ssd, req, text, SSD_NVME_TEXT_BYTES, NVME_TX_DIRECTION_TO_DEVICE) ?:
                ssdemu_take_text(ssd, kind, text);
        /* At once, since a drop-off is about to take the queue away. */
        nvme_complete_req_now(req, false);
        return NVME_NO_COMPLETE;
    }
    if (kind == SSD_TEXT_REPORT) {
        ssdemu_format_report(ssd, text);
    } else if (kind == SSD_TEXT_ERROR) {
        g_strlcpy(text, ssd->guest_error.text, SSD_NVME_TEXT_BYTES);
    } else {
        return NVME_INVALID_FIELD | NVME_DNR;
    }
    return ssdemu_bounce(ssd, req, text, SSD_NVME_TEXT_BYTES,
                         NVME_TX_DIRECTION_FROM_DEVICE);
}
