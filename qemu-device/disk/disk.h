/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * ssdemu-disk: a drive for any bus. The device is on none itself. It puts a
 * block node with the drive's timing over the node that holds the data, and one
 * of QEMU's own disks, such as ide-hd or virtio-blk, takes that node.
 */
#ifndef SSDEMU_DISK_H
#define SSDEMU_DISK_H

#include "../drive/drive.h"

#define TYPE_SSDEMU_DISK "ssdemu-disk"
OBJECT_DECLARE_SIMPLE_TYPE(SsdemuDisk, SSDEMU_DISK)

typedef struct SsdemuDiskRequest {
    SsdemuIo io;
    Coroutine *waiter;
    bool complete;
    QLIST_ENTRY(SsdemuDiskRequest) entry;
} SsdemuDiskRequest;

struct SsdemuDisk {
    DeviceState parent_obj;

    SsdemuDrive drive;
    char *store_name;
    char *node_name;

    QLIST_HEAD(, SsdemuDiskRequest) requests;
    bool unflushed;

    bool watched;
    QEMUTimer heartbeat;
    bool main_loop_blocked;
};

/* node.c */
BlockBackend *ssdemu_open_node(SsdemuDisk *disk, Error **errp);
void ssdemu_abandon_node(BlockBackend *node);
void ssdemu_node_complete(SsdemuIo *io, const SsdemuIo *next);

/* waits.c */
void ssdemu_init_waits(SsdemuDisk *disk, BlockBackend *node);
void ssdemu_watch_request(SsdemuDisk *disk, SsdemuDiskRequest *r);

#endif
