/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The block driver: each request waits in its coroutine for the drive. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "block/block_int.h"
#include "disk.h"

typedef struct SsdemuNode {
    SsdemuDisk *disk;
} SsdemuNode;

static SsdemuDisk *ssdemu_disk_of(BlockDriverState *bs)
{
    return ((SsdemuNode *)bs->opaque)->disk;
}

void ssdemu_node_complete(SsdemuIo *io, const SsdemuIo *next)
{
    SsdemuDiskRequest *r = container_of(io, SsdemuDiskRequest, io);

    r->complete = true;
    if (r->waiter) {
        aio_co_wake(r->waiter);
    }
}

/*
 * Every failure is EIO, as from a drive. The image's own ENOSPC would make most
 * of QEMU's disks pause the guest, and the log has the cause already.
 */
static int coroutine_fn ssdemu_co_serve(SsdemuDisk *disk, SsdemuDiskRequest *r)
{
    const struct ssd_request *request = &r->io.request;
    enum ssd_op op = request->command.op;

    if (op != SSD_OP_READ && !request->command.fua) {
        disk->unflushed = op != SSD_OP_FLUSH;
    }
    if (!ssdemu_submit(&disk->drive, &r->io)) {
        /* QEMU passes on even a discard of part of a sector. */
        return op == SSD_OP_TRIM ? -ENOTSUP : -EINVAL;
    }
    QLIST_INSERT_HEAD(&disk->requests, r, entry);
    ssdemu_watch_request(disk, r);
    if (!r->complete) {
        r->waiter = qemu_coroutine_self();
        qemu_coroutine_yield();
    }
    QLIST_REMOVE(r, entry);
    return request->result || request->store_error || request->cancelled ?
               -EIO :
               0;
}

/*
 * With the VM stopped, a request is QEMU's own. Its look at the partition table
 * must not use up an injected fault, and its flush at a pause must not save the
 * guest's data from a power cut. So the drive sees only what changes the data.
 */
static int coroutine_fn ssdemu_co_serve_qemu(SsdemuDisk *disk,
                                             SsdemuDiskRequest *r)
{
    const struct ssd_command *command = &r->io.request.command;
    SsdemuDrive *drive = &disk->drive;
    int ret;

    if (command->op == SSD_OP_FLUSH) {
        /* An ending QEMU may have flushed and closed the store already. */
        return blk_bs(drive->blk) ? blk_co_flush(drive->blk) : 0;
    }
    if (command->op == SSD_OP_READ) {
        return blk_co_preadv(drive->blk, command->range.offset_bytes,
                             command->range.length_bytes, r->io.data, 0);
    }
    ssdemu_begin_hurry(drive);
    ret = ssdemu_co_serve(disk, r);
    ssdemu_end_hurry(drive);
    return ret;
}

/* A disk with an I/O thread calls from there, but the drive is not locked. */
static int coroutine_fn ssdemu_co_request(BlockDriverState *bs, enum ssd_op op,
                                          struct ssd_range range,
                                          QEMUIOVector *data,
                                          BdrvRequestFlags flags)
{
    AioContext *caller = qemu_get_current_aio_context();
    SsdemuDisk *disk = ssdemu_disk_of(bs);
    SsdemuDiskRequest r = {
        .io.request.command = { op, flags & BDRV_REQ_FUA, .range = range },
        .io.request.zeroes = op == SSD_OP_WRITE && !data,
        .io.data = data,
    };
    int ret;

    if (op != SSD_OP_FLUSH && !range.length_bytes) {
        return 0;
    }
    aio_co_reschedule_self(qemu_get_aio_context());
    ret = runstate_is_running() ? ssdemu_co_serve(disk, &r) :
                                  ssdemu_co_serve_qemu(disk, &r);
    aio_co_reschedule_self(caller);
    return ret;
}

static int coroutine_fn ssdemu_co_preadv(BlockDriverState *bs, int64_t offset,
                                         int64_t bytes, QEMUIOVector *data,
                                         BdrvRequestFlags flags)
{
    return ssdemu_co_request(bs, SSD_OP_READ,
                             (struct ssd_range){ offset, bytes }, data, 0);
}

static int coroutine_fn ssdemu_co_pwritev(BlockDriverState *bs, int64_t offset,
                                          int64_t bytes, QEMUIOVector *data,
                                          BdrvRequestFlags flags)
{
    return ssdemu_co_request(bs, SSD_OP_WRITE,
                             (struct ssd_range){ offset, bytes }, data, flags);
}

static int coroutine_fn ssdemu_co_pwrite_zeroes(BlockDriverState *bs,
                                                int64_t offset, int64_t bytes,
                                                BdrvRequestFlags flags)
{
    return ssdemu_co_request(bs,
                             flags & BDRV_REQ_MAY_UNMAP ? SSD_OP_TRIM :
                                                          SSD_OP_WRITE,
                             (struct ssd_range){ offset, bytes }, NULL, flags);
}

static int coroutine_fn ssdemu_co_pdiscard(BlockDriverState *bs, int64_t offset,
                                           int64_t bytes)
{
    return ssdemu_co_request(bs, SSD_OP_TRIM,
                             (struct ssd_range){ offset, bytes }, NULL, 0);
}

static int coroutine_fn ssdemu_co_flush_node(BlockDriverState *bs)
{
    if (!ssdemu_disk_of(bs)) {
        return 0;
    }
    return ssdemu_co_request(bs, SSD_OP_FLUSH, (struct ssd_range){}, NULL, 0);
}

static void ssdemu_refresh_limits(BlockDriverState *bs, Error **errp)
{
    SsdemuDisk *disk = ssdemu_disk_of(bs);

    /* QEMU also asks while it makes the node, before we can fill it in. */
    if (disk) {
        const struct ssd_settings *settings = ssdemu_settings(&disk->drive);

        bs->bl.request_alignment = settings->sector_bytes;
        bs->bl.max_transfer = settings->max_transfer_bytes;
    }
}

static BlockDriver ssdemu_block_driver = {
    .format_name = "ssdemu",
    .instance_size = sizeof(SsdemuNode),
    .bdrv_refresh_limits = ssdemu_refresh_limits,
    .bdrv_co_preadv = ssdemu_co_preadv,
    .bdrv_co_pwritev = ssdemu_co_pwritev,
    .bdrv_co_pwrite_zeroes = ssdemu_co_pwrite_zeroes,
    .bdrv_co_pdiscard = ssdemu_co_pdiscard,
    /* Unlike the other two kinds, this one is called for every flush. */
    .bdrv_co_flush = ssdemu_co_flush_node,
};

/* Returns a backend that keeps the node alive, and in the main AioContext. */
BlockBackend *ssdemu_open_node(SsdemuDisk *disk, Error **errp)
{
    BlockDriverState *bs =
        bdrv_new_open_driver(&ssdemu_block_driver, disk->node_name,
                             BDRV_O_RDWR | BDRV_O_UNMAP, errp);
    BlockBackend *blk;

    if (!bs) {
        return NULL;
    }
    ((SsdemuNode *)bs->opaque)->disk = disk;
    bs->total_sectors = ssdemu_settings(&disk->drive)->size_bytes /
                        BDRV_SECTOR_SIZE;
    bs->supported_write_flags |= BDRV_REQ_FUA;
    bs->supported_zero_flags |= BDRV_REQ_FUA | BDRV_REQ_MAY_UNMAP;
    ssdemu_refresh_limits(bs, NULL);
    blk = blk_new_with_bs(bs, 0, BLK_PERM_ALL, errp);
    bdrv_unref(bs);
    return blk;
}

/*
 * For a node that has served no request. QEMU flushes it when it closes it,
 * which may be later, while the store is drained or after it is gone.
 */
void ssdemu_abandon_node(BlockBackend *node)
{
    if (node) {
        ((SsdemuNode *)blk_bs(node)->opaque)->disk = NULL;
        blk_unref(node);
    }
}
