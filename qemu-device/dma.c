/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's memory that a command points at. */
#include "qemu/osdep.h"
#include "device.h"

/* QEMU has spelt its name for this status in two ways. */
#define DATA_TRANSFER_ERROR 0x0004

/* Copies between that memory and a buffer of ours. */
uint16_t ssdemu_bounce(SsdemuNvme *ssd, NvmeRequest *req, void *data,
                       size_t bytes, NvmeTxDirection direction)
{
    NvmeCtrl *n = &ssd->parent_obj;

    req->ns = &n->namespace;
    return nvme_map_dptr(n, &req->sg, bytes, &req->cmd) ?:
               nvme_bounce_data(n, data, bytes, direction, req);
}

static DMADirection ssdemu_direction(const SsdemuRequest *r)
{
    return r->req->cmd.opcode == NVME_CMD_READ ? DMA_DIRECTION_FROM_DEVICE :
                                                 DMA_DIRECTION_TO_DEVICE;
}

static bool ssdemu_map_segment(SsdemuRequest *r, ScatterGatherEntry segment)
{
    while (segment.len) {
        dma_addr_t bytes = segment.len;
        void *memory = dma_memory_map(r->req->sg.qsg.as, segment.base, &bytes,
                                      ssdemu_direction(r),
                                      MEMTXATTRS_UNSPECIFIED);

        if (!memory) {
            return false;
        }
        qemu_iovec_add(&r->mapped, memory, bytes);
        segment.base += bytes;
        segment.len -= bytes;
    }
    return true;
}

/*
 * Maps it all at once, or refuses the command. dma_blk_io() would go on in
 * parts, and given addresses that are not RAM it may never finish.
 */
uint16_t ssdemu_map(SsdemuRequest *r)
{
    NvmeSg *sg = &r->req->sg;
    uint16_t status = nvme_map_dptr(&r->ssd->parent_obj, sg,
                                    r->command.range.length_bytes,
                                    &r->req->cmd);

    if (status || !(sg->flags & NVME_SG_DMA)) {
        return status;
    }
    qemu_iovec_init(&r->mapped, sg->qsg.nsg);
    for (int i = 0; i < sg->qsg.nsg; i++) {
        if (!ssdemu_map_segment(r, sg->qsg.sg[i])) {
            return DATA_TRANSFER_ERROR;
        }
    }
    return NVME_SUCCESS;
}

/* @moved says whether the store may have used the memory. */
void ssdemu_unmap(SsdemuRequest *r, bool moved)
{
    if (!r->mapped.iov) {
        return;
    }
    for (int i = 0; i < r->mapped.niov; i++) {
        const struct iovec *part = &r->mapped.iov[i];

        dma_memory_unmap(r->req->sg.qsg.as, part->iov_base, part->iov_len,
                         ssdemu_direction(r), moved ? part->iov_len : 0);
    }
    qemu_iovec_destroy(&r->mapped);
}
