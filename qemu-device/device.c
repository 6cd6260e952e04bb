/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The QOM type: making the device, and taking it away. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/host-utils.h"
#include "migration/vmstate.h"
#include "device.h"

/* MDTS counts doublings of the smallest memory page. */
#define NVME_MIN_PAGE_BITS 12

static const NvmeMediaOps ssdemu_media_ops = {
    .io_cmd = ssdemu_io_cmd,
    .admin_cmd = ssdemu_admin_cmd,
    .smart_log = ssdemu_smart_log,
    .effects_log = ssdemu_effects_log,
    .reset = ssdemu_drop_requests,
};

/* Neither the model nor the commands that it holds can be moved. */
static const VMStateDescription ssdemu_vmstate = {
    .name = TYPE_SSDEMU_NVME,
    .unmigratable = 1,
};

/* Returns the image's length in bytes. */
static int64_t ssdemu_check_store(SsdemuNvme *ssd, Error **errp)
{
    NvmeCtrl *n = NVME(ssd);
    int64_t length;

    if (n->subsys || n->params.sriov_max_vfs) {
        error_setg(errp, "subsys and SR-IOV are not supported");
        return -EINVAL;
    }
    if (!ssdemu_blk(ssd)) {
        error_setg(errp, "the drive property is required: it names the block "
                         "node that holds the data");
        return -EINVAL;
    }
    length = blk_getlength(ssdemu_blk(ssd));
    if (length < 0) {
        error_setg_errno(errp, -length, "cannot get the size of the image");
    }
    return length;
}

static bool ssdemu_inject_first_fault(SsdemuNvme *ssd, Error **errp)
{
    struct ssd_error error;
    struct ssd_fault fault;

    if (ssd->first_fault &&
        (!ssd_parse_fault(ssd->first_fault, &fault, &error) ||
         !ssd_inject(ssd->drive, &fault, ssdemu_now_ns(), &error))) {
        error_setg(errp, "fault: %s", error.text);
        return false;
    }
    return true;
}

static bool ssdemu_create_drive(SsdemuNvme *ssd,
                                const struct ssd_profile *profile, Error **errp)
{
    size_t undo_bytes = ssd_undo_size(&profile->settings);

    ssd->drive = g_try_malloc0(ssd_drive_size(profile));
    ssd->undo = g_try_malloc0(undo_bytes);
    if (!ssd->drive || (undo_bytes && !ssd->undo)) {
        error_setg(errp, "no memory for a model and an undo log of %zu bytes",
                   ssd_drive_size(profile) + undo_bytes);
        return false;
    }
    ssd_drive_init(ssd->drive, profile);
    if (ssd->undo) {
        ssd_undo_init(ssd->undo, &profile->settings, &ssdemu_store_ops,
                      ssdemu_blk(ssd));
    }
    qemu_co_mutex_init(&ssd->store_mutex);
    if (!ssdemu_age_drive(ssd, errp)) {
        return false;
    }
    ssd_drive_start(ssd->drive, ssdemu_now_ns());
    return ssdemu_inject_first_fault(ssd, errp);
}

static void ssdemu_configure_controller(NvmeCtrl *n,
                                        const struct ssd_settings *drive)
{
    BlockConf *conf = &n->namespace.blkconf;
    static unsigned int unnamed_count;

    if (!n->params.serial) {
        n->params.serial = g_strdup_printf("SSDEMU%04u", unnamed_count++);
    }
    n->params.mdts = ctz64(drive->max_transfer_bytes) - NVME_MIN_PAGE_BITS;
    conf->logical_block_size = drive->sector_bytes;
    conf->physical_block_size = drive->sector_bytes;
    /* The guest sends no flush to a drive that has no volatile cache. */
    conf->wce = ssd_has_volatile_cache(drive) ? ON_OFF_AUTO_ON :
                                                ON_OFF_AUTO_OFF;
}

/* The shutdown is safe if the guest has announced it, or is not using the
 * drive. */
static void ssdemu_power_off(Notifier *notifier, void *unused)
{
    SsdemuNvme *ssd = container_of(notifier, SsdemuNvme, exit_notifier);
    uint32_t csts = ldl_le_p(&ssd->parent_obj.bar.csts);
    Error *err = NULL;

    /* An idle drive has no timer, so its hours are behind; but nothing may
     * complete now. */
    if (QLIST_EMPTY(&ssd->requests)) {
        ssd_advance(ssd->drive, ssdemu_now_ns(), UINT_MAX);
    }
    if (!ssdemu_save_state(ssd, NVME_CSTS_RDY(csts) && !NVME_CSTS_SHST(csts),
                           &err)) {
        error_report_err(err);
    }
    ssdemu_close_trace(ssd);
}

static void ssdemu_exit(PCIDevice *dev)
{
    SsdemuNvme *ssd = SSDEMU_NVME(dev);

    ssdemu_catch_up(ssd);
    qemu_remove_exit_notifier(&ssd->exit_notifier);
    ssdemu_power_off(&ssd->exit_notifier, NULL);
    ssdemu_drop_requests(NVME(ssd));
    while (ssd->rolling_back) {
        aio_poll(qemu_get_aio_context(), true);
    }
    ssdemu_exit_drop_off(ssd);
    SSDEMU_NVME_GET_CLASS(ssd)->parent_exit(dev);
    ssdemu_alarm_set(&ssd->alarm, SSD_NEVER);
    ssd->running = false;
}

static void ssdemu_realize(PCIDevice *dev, Error **errp)
{
    ERRP_GUARD();
    SsdemuNvme *ssd = SSDEMU_NVME(dev);
    int64_t image_bytes = ssdemu_check_store(ssd, errp);
    g_autofree struct ssd_profile *profile =
        image_bytes < 0 ? NULL : ssdemu_load_profile(ssd, image_bytes, errp);

    if (!profile || !ssdemu_create_drive(ssd, profile, errp)) {
        return;
    }
    ssdemu_configure_controller(NVME(ssd), &profile->settings);
    SSDEMU_NVME_GET_CLASS(ssd)->parent_realize(dev, errp);
    if (*errp) {
        return;
    }
    /* Only now is the image locked, so that these files are not another QEMU's.
     */
    if (!ssdemu_open_trace(ssd, errp) || !ssdemu_save_state(ssd, true, errp)) {
        ssdemu_close_trace(ssd);
        SSDEMU_NVME_GET_CLASS(ssd)->parent_exit(dev);
        return;
    }
    ssdemu_identify(ssd);
    ssdemu_init_drop_off(ssd);
    ssdemu_alarm_init(&ssd->alarm, ssdemu_timer_expired, ssd);
    ssd->running = true;
    ssd->exit_notifier.notify = ssdemu_power_off;
    qemu_add_exit_notifier(&ssd->exit_notifier);
    NVME(ssd)->media = &ssdemu_media_ops;
    ssdemu_catch_up(ssd);
}

static void ssdemu_class_init(ObjectClass *oc, SsdemuClassData *data)
{
    SsdemuNvmeClass *sc = SSDEMU_NVME_CLASS(oc);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(oc);

    sc->parent_realize = pc->realize;
    sc->parent_exit = pc->exit;
    sc->parent_config_read = pc->config_read ?: pci_default_read_config;
    pc->realize = ssdemu_realize;
    pc->exit = ssdemu_exit;
    pc->config_read = ssdemu_config_read;
    DEVICE_CLASS(oc)->desc = "NVMe drive with the timing of a particular SSD";
    DEVICE_CLASS(oc)->vmsd = &ssdemu_vmstate;
    ssdemu_add_properties(oc);
}

static void ssdemu_finalize(Object *obj)
{
    SsdemuNvme *ssd = SSDEMU_NVME(obj);

    g_free(ssd->drive);
    g_free(ssd->undo);
    g_free(ssd->model);
    g_free(ssd->first_fault);
    g_free(ssd->state_path);
    g_free(ssd->trace_path);
    for (size_t i = 0; i < ssd_key_count; i++) {
        g_free(ssd->overrides[i]);
    }
}

static const TypeInfo ssdemu_types[] = {
    {
        .name = TYPE_SSDEMU_NVME,
        .parent = TYPE_NVME,
        .instance_size = sizeof(SsdemuNvme),
        .instance_finalize = ssdemu_finalize,
        .class_size = sizeof(SsdemuNvmeClass),
        .class_init = ssdemu_class_init,
    },
};

DEFINE_TYPES(ssdemu_types)
