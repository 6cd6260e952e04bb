/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The QOM type, which has the drive's properties and makes its block node. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "disk.h"

static BlockBackend *ssdemu_take_store(SsdemuDisk *disk, Error **errp)
{
    BlockDriverState *bs;

    if (!disk->store_name || !disk->node_name) {
        error_setg(errp, "drive and node-name are required: they name the "
                         "block node that holds the data, and the one to make");
        return NULL;
    }
    bs = bdrv_lookup_bs(disk->store_name, disk->store_name, errp);
    /* -incoming leaves images to the source, which cannot have this drive. */
    if (!bs || bdrv_activate(bs, errp)) {
        return NULL;
    }
    return blk_new_with_bs(bs, BLK_PERM_CONSISTENT_READ | BLK_PERM_WRITE,
                           BLK_PERM_CONSISTENT_READ | BLK_PERM_WRITE_UNCHANGED,
                           errp);
}

/* The device cannot be unplugged, so both backends last until QEMU ends. */
static void ssdemu_disk_realize(DeviceState *dev, Error **errp)
{
    SsdemuDisk *disk = SSDEMU_DISK(dev);
    SsdemuDrive *drive = &disk->drive;
    BlockBackend *store = ssdemu_take_store(disk, errp);
    BlockBackend *node = NULL;

    if (store && ssdemu_drive_create(OBJECT(dev), store, errp)) {
        node = ssdemu_open_node(disk, errp);
    }
    if (!node || !ssdemu_drive_start(drive, errp)) {
        ssdemu_abandon_node(node);
        blk_unref(store);
        return;
    }
    blk_set_enable_write_cache(store,
                               ssd_has_volatile_cache(ssdemu_settings(drive)));
    ssdemu_init_waits(disk, node);
    ssdemu_catch_up(drive);
}

/* No bus tells a block node of a shutdown, but a guest flushes before one. */
static bool ssdemu_disk_in_use(SsdemuDrive *drive)
{
    return SSDEMU_DISK(drive->owner)->unflushed;
}

static void ssdemu_disk_class_init(ObjectClass *oc, SsdemuClassData *data)
{
    SsdemuFrontEndClass *fc = SSDEMU_FRONT_END_CLASS(oc);
    DeviceClass *dc = DEVICE_CLASS(oc);

    dc->realize = ssdemu_disk_realize;
    dc->hotpluggable = false;
    dc->desc = "Block node with the timing of a particular SSD";
    set_bit(DEVICE_CATEGORY_STORAGE, dc->categories);
    fc->complete = ssdemu_node_complete;
    fc->in_use = ssdemu_disk_in_use;
    fc->defers_completions = true;
    ssdemu_add_properties(oc, offsetof(SsdemuDisk, drive));
    ssdemu_add_option(oc, "drive", offsetof(SsdemuDisk, store_name),
                      "The block node that holds the data");
    ssdemu_add_option(oc, "node-name", offsetof(SsdemuDisk, node_name),
                      "The name of the block node to make");
}

static void ssdemu_disk_finalize(Object *obj)
{
    SsdemuDisk *disk = SSDEMU_DISK(obj);

    ssdemu_drive_finalize(&disk->drive);
    g_free(disk->store_name);
    g_free(disk->node_name);
}

static const TypeInfo ssdemu_disk_types[] = {
    {
        .name = TYPE_SSDEMU_DISK,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(SsdemuDisk),
        .instance_finalize = ssdemu_disk_finalize,
        .class_init = ssdemu_disk_class_init,
        .interfaces = (InterfaceInfo[]){ { TYPE_SSDEMU_FRONT_END }, {} },
    },
};

DEFINE_TYPES(ssdemu_disk_types)
