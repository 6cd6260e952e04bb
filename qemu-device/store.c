/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The data, in a block node, and the undo log by which a power cut takes writes
 * back. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "device.h"

static QEMUIOVector *ssdemu_data(SsdemuRequest *r)
{
    return r->req->sg.flags & NVME_SG_DMA ? &r->mapped : &r->req->sg.iov;
}

static BdrvRequestFlags ssdemu_write_flags(const SsdemuRequest *r)
{
    return r->command.fua ? BDRV_REQ_FUA : 0;
}

static int coroutine_fn ssdemu_co_probe(void *blk, struct ssd_range *range)
{
    int64_t bytes;
    int ret = blk_co_block_status_above(
        blk, NULL, range->offset_bytes,
        MIN(range->length_bytes, BDRV_REQUEST_MAX_BYTES), &bytes, NULL, NULL);

    if (ret < 0 || !bytes) {
        return ret < 0 ? ret : -EIO;
    }
    range->length_bytes = bytes;
    return !(ret & BDRV_BLOCK_ZERO);
}

static int coroutine_fn ssdemu_co_read(void *blk, struct ssd_range range,
                                       void *data)
{
    return blk_co_pread(blk, range.offset_bytes, range.length_bytes, data, 0);
}

static int coroutine_fn ssdemu_co_write(void *blk, struct ssd_range range,
                                        void *data)
{
    if (data) {
        return blk_co_pwrite(blk, range.offset_bytes, range.length_bytes, data,
                             0);
    }
    return blk_co_pwrite_zeroes(blk, range.offset_bytes, range.length_bytes,
                                BDRV_REQ_MAY_UNMAP);
}

const struct ssd_store_ops ssdemu_store_ops = {
    .probe = ssdemu_co_probe,
    .read = ssdemu_co_read,
    .write = ssdemu_co_write,
};

/*
 * A discard promises no zeros, so write them. Skip what already reads as zeros:
 * without discard=unmap, making a file system would otherwise allocate the
 * image.
 */
static int coroutine_fn ssdemu_co_zero(SsdemuRequest *r, struct ssd_range range)
{
    BlockBackend *blk = ssdemu_blk(r->ssd);
    uint64_t end = range.offset_bytes + range.length_bytes;
    int ret = 0;

    for (; range.offset_bytes < end && !ret && !r->cancelled;
         range.offset_bytes += range.length_bytes) {
        range.length_bytes = end - range.offset_bytes;
        ret = ssdemu_co_probe(blk, &range);
        if (ret > 0) {
            ret = ssdemu_co_write(blk, range, NULL);
        }
    }
    return ret;
}

static int coroutine_fn ssdemu_co_trim(SsdemuRequest *r)
{
    int ret = 0;

    for (uint32_t i = 0; i < ssd_range_count(&r->command) && !ret; i++) {
        ret = ssdemu_co_zero(r, ssd_range_of(&r->command, i));
    }
    return !ret && r->command.fua ? blk_co_flush(ssdemu_blk(r->ssd)) : ret;
}

static int coroutine_fn ssdemu_co_change_undoably(SsdemuRequest *r)
{
    const struct ssd_range *range = &r->command.range;

    ssd_undo_save(r->ssd->undo, &r->command);
    if (r->command.op == SSD_OP_TRIM) {
        return ssdemu_co_trim(r);
    }
    return blk_co_pwritev(ssdemu_blk(r->ssd), range->offset_bytes,
                          range->length_bytes, ssdemu_data(r),
                          ssdemu_write_flags(r));
}

static int coroutine_fn ssdemu_co_compare(SsdemuRequest *r)
{
    size_t bytes = r->command.range.length_bytes;
    g_autofree void *stored = g_malloc0(bytes);
    g_autofree void *given = g_malloc(bytes);
    int ret = ssdemu_co_read(ssdemu_blk(r->ssd), r->command.range, stored);

    qemu_iovec_to_buf(ssdemu_data(r), 0, given, bytes);
    if (!ret && memcmp(stored, given, bytes) != 0) {
        r->req->status = NVME_CMP_FAILURE | NVME_DNR;
    }
    return ret;
}

/* Compares take turns too, or a guest could have us buffer all its queues'
 * data. */
static int coroutine_fn ssdemu_co_take_turn(SsdemuRequest *r)
{
    SsdemuNvme *ssd = r->ssd;
    int ret = 0;

    qemu_co_mutex_lock(&ssd->store_mutex);
    if (!r->cancelled && ssd_result_of(ssd->drive, &r->command) == SSD_OK) {
        ret = r->command.op == SSD_OP_READ ? ssdemu_co_compare(r) :
                                             ssdemu_co_change_undoably(r);
    }
    qemu_co_mutex_unlock(&ssd->store_mutex);
    return ret;
}

static bool ssdemu_takes_turns(const SsdemuRequest *r)
{
    if (r->command.op == SSD_OP_READ) {
        return r->req->cmd.opcode == NVME_CMD_COMPARE;
    }
    return r->ssd->undo;
}

/*
 * Must not count as in flight between its steps: a drain holds the next step
 * back, and would wait for it for ever.
 */
static void coroutine_fn ssdemu_co_execute(void *opaque)
{
    SsdemuRequest *r = opaque;

    ssdemu_request_stored(r, ssdemu_takes_turns(r) ? ssdemu_co_take_turn(r) :
                                                     ssdemu_co_trim(r));
}

/* Ends in ssdemu_request_stored(), perhaps before it returns. */
void ssdemu_store_start(SsdemuRequest *r)
{
    BlockBackend *blk = ssdemu_blk(r->ssd);
    int64_t offset = r->command.range.offset_bytes;

    if (r->command.op == SSD_OP_FLUSH) {
        r->store_aiocb = blk_aio_flush(blk, ssdemu_request_stored, r);
    } else if (r->command.op == SSD_OP_TRIM || ssdemu_takes_turns(r)) {
        qemu_coroutine_enter(qemu_coroutine_create(ssdemu_co_execute, r));
    } else if (r->command.op == SSD_OP_READ) {
        r->store_aiocb = blk_aio_preadv(blk, offset, ssdemu_data(r), 0,
                                        ssdemu_request_stored, r);
    } else {
        r->store_aiocb = blk_aio_pwritev(blk, offset, ssdemu_data(r),
                                         ssdemu_write_flags(r),
                                         ssdemu_request_stored, r);
    }
}

static void coroutine_fn ssdemu_co_roll_back(void *opaque)
{
    SsdemuNvme *ssd = opaque;
    uint64_t lost_bytes = 0;
    int ret;

    qemu_co_mutex_lock(&ssd->store_mutex);
    ret = ssd->undo ? ssd_undo_roll_back(ssd->undo, &ssd->cut, &lost_bytes) : 0;
    qemu_co_mutex_unlock(&ssd->store_mutex);
    if (ret) {
        error_report(
            "ssdemu-nvme: the power cut could not take writes back: %s",
            strerror(-ret));
    }
    ssd_cut_done(ssd->drive, lost_bytes);
    ssd->rolling_back = false;
}

void ssdemu_start_roll_back(SsdemuNvme *ssd, const struct ssd_cut *cut)
{
    /* Nothing was stored since the cut before, so one roll-back serves both. */
    if (ssd->rolling_back) {
        return;
    }
    ssd->cut = *cut;
    ssd->rolling_back = true;
    qemu_coroutine_enter(qemu_coroutine_create(ssdemu_co_roll_back, ssd));
}
