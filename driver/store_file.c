// SPDX-License-Identifier: GPL-2.0-or-later
/* The data as a raw image, in a file or on a block device, through the page cache. */
#include <linux/fs.h>
#include <linux/falloc.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "compat.h"
#include "driver.h"

struct file_store {
	struct ssdemu_store store;
	struct list_head node;
	struct file *file;
	bool sync;
	/* The drive has no volatile cache, so no flush will come. */
	bool write_through;
};

static LIST_HEAD(open_stores);
static DEFINE_MUTEX(open_stores_mutex);

/* O_EXCL does this for a block device, but not for a file. */
static bool claim(struct file_store *store)
{
	struct file_store *other;
	bool taken = false;

	mutex_lock(&open_stores_mutex);
	list_for_each_entry(other, &open_stores, node)
		taken |= file_inode(other->file) == file_inode(store->file);
	if (!taken)
		list_add(&store->node, &open_stores);
	mutex_unlock(&open_stores_mutex);
	return !taken;
}

static struct file *to_file(void *base)
{
	return container_of(base, struct file_store, store)->file;
}

/* Where holes cannot be told, all of it is data. */
static int file_probe(void *base, struct ssd_range *range)
{
	loff_t start = range->offset_bytes, next = vfs_llseek(to_file(base), start, SEEK_DATA);
	bool has_data = next != -ENXIO && next <= start;

	if (has_data)
		next = vfs_llseek(to_file(base), start, SEEK_HOLE);
	if (next > start)
		range->length_bytes = min_t(u64, range->length_bytes, next - start);
	cond_resched();
	return has_data;
}

static int mark_existing_data(struct file_store *store, struct ssd_drive *drive, u64 size)
{
	for (struct ssd_range range = {}; range.offset_bytes < size;
	     range.offset_bytes += range.length_bytes) {
		range.length_bytes = min_t(u64, size - range.offset_bytes, SZ_4G);
		if (file_probe(&store->store, &range))
			ssd_drive_mark_used(drive, range);
		if (fatal_signal_pending(current))
			return -EINTR;
	}
	return 0;
}

static int adopt(struct file_store *store, struct ssd_drive *drive, const char *path,
		 struct ssd_error *error)
{
	loff_t drive_bytes = ssd_drive_settings(drive)->size_bytes;
	loff_t size = i_size_read(store->file->f_mapping->host);
	umode_t mode = file_inode(store->file)->i_mode;
	int err;

	if (!S_ISREG(mode) && !S_ISBLK(mode))
		return ssdemu_error(error, -EINVAL, "%s: neither a file nor a block device", path);
	if (S_ISBLK(mode) && size < drive_bytes)
		return ssdemu_error(error, -EINVAL,
				    "%s: it has %lld bytes and the drive %lld; set size", path,
				    size, drive_bytes);
	if (!claim(store))
		return ssdemu_error(error, -EBUSY, "%s: another drive is using it", path);
	err = mark_existing_data(store, drive, min(size, drive_bytes));
	if (!err && size < drive_bytes)
		err = vfs_truncate(&store->file->f_path, drive_bytes);
	if (err)
		return ssdemu_error(error, err, "%s: cannot make it %lld bytes long: %pe", path,
				    drive_bytes, ERR_PTR(err));
	return 0;
}

static void file_close(struct ssdemu_store *base)
{
	struct file_store *store = container_of(base, struct file_store, store);

	if (store->sync)
		vfs_fsync(store->file, 0);
	mutex_lock(&open_stores_mutex);
	list_del(&store->node);
	mutex_unlock(&open_stores_mutex);
	filp_close(store->file, NULL);
	kfree(store);
}

static struct ssdemu_store *file_open(const struct ssdemu_store_options *options,
				      struct ssd_drive *drive, struct ssd_error *error)
{
	struct file_store *store;
	struct file *file;
	int err;

	if (!options->path)
		return ERR_PTR(ssdemu_error(error, -EINVAL, "the file store needs a file"));
	file = filp_open(options->path, O_RDWR | O_EXCL | O_LARGEFILE | O_NOCTTY, 0);
	/* modprobe would report ENOENT as an unknown symbol. */
	if (IS_ERR(file))
		return ERR_PTR(ssdemu_error(error, PTR_ERR(file) == -EBUSY ? -EBUSY : -EINVAL,
					    "%s: cannot be opened for writing: %pe", options->path,
					    file));
	store = kzalloc(sizeof(*store), GFP_KERNEL);
	if (!store) {
		filp_close(file, NULL);
		return ERR_PTR(-ENOMEM);
	}
	store->store.type = &ssdemu_file_store;
	INIT_LIST_HEAD(&store->node);
	store->file = file;
	err = adopt(store, drive, options->path, error);
	if (err) {
		file_close(&store->store);
		return ERR_PTR(err);
	}
	store->sync = options->sync;
	store->write_through = ssd_drive_settings(drive)->power_loss_protection;
	return &store->store;
}

static int transfer(struct file *file, struct bio_vec *vector, loff_t *offset, bool write)
{
	struct iov_iter iter;

	iov_iter_bvec(&iter, write ? ITER_SOURCE : ITER_DEST, vector, 1, vector->bv_len);
	/* After a short count, it is the next try that names the cause. */
	while (iov_iter_count(&iter)) {
		ssize_t count = write ? ssdemu_write_file(file, &iter, offset) :
					vfs_iter_read(file, &iter, offset, 0);

		if (count <= 0)
			return count ?: -ENODATA;
	}
	return 0;
}

static int transfer_request(struct file *file, struct request *rq, loff_t offset)
{
	struct req_iterator iter;
	struct bio_vec vector;

	rq_for_each_bvec(vector, rq, iter) {
		int err = transfer(file, &vector, &offset, req_op(rq) == REQ_OP_WRITE);

		if (err)
			return err;
	}
	return 0;
}

/* A discard must leave zeros, even where no hole can be punched. */
static int zero(struct file *file, loff_t offset, loff_t end)
{
	int err = vfs_fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
				end - offset);

	if (err != -EOPNOTSUPP && err != -EINVAL)
		return err;
	for (err = 0; offset < end && !err; cond_resched()) {
		struct bio_vec zeros = { .bv_page = ZERO_PAGE(0),
					 .bv_len = min_t(loff_t, end - offset, PAGE_SIZE) };

		err = transfer(file, &zeros, &offset, true);
	}
	return err;
}

static int execute(struct file_store *store, struct request *rq)
{
	loff_t offset = blk_rq_pos(rq) << SECTOR_SHIFT, end = offset + blk_rq_bytes(rq);
	int err;

	if (req_op(rq) == REQ_OP_FLUSH)
		return store->sync ? vfs_fsync(store->file, 1) : 0;
	if (req_op(rq) == REQ_OP_READ)
		return transfer_request(store->file, rq, offset);
	err = req_op(rq) == REQ_OP_WRITE ? transfer_request(store->file, rq, offset) :
					   zero(store->file, offset, end);
	if (!err && store->sync && (store->write_through || rq->cmd_flags & REQ_FUA))
		err = vfs_fsync_range(store->file, offset, end - 1, 1);
	return err;
}

/* We may be serving writeback, so we must neither wait for more of it nor be throttled with it. */
static int file_execute(struct ssdemu_store *base, struct request *rq)
{
	unsigned int was_local = current->flags & PF_LOCAL_THROTTLE, noio = memalloc_noio_save();
	int err;

	current->flags |= PF_LOCAL_THROTTLE;
	err = execute(container_of(base, struct file_store, store), rq);
	current_restore_flags(was_local, PF_LOCAL_THROTTLE);
	memalloc_noio_restore(noio);
	return err;
}

static int transfer_vmalloced(struct file *file, struct ssd_range range, void *data, bool write)
{
	loff_t offset = range.offset_bytes;
	int err = 0;

	for (void *end = data + range.length_bytes; data < end && !err; cond_resched()) {
		struct bio_vec vector = {
			.bv_page = vmalloc_to_page(data),
			.bv_offset = offset_in_page(data),
			.bv_len = min_t(size_t, end - data, PAGE_SIZE - offset_in_page(data)),
		};

		data += vector.bv_len;
		err = transfer(file, &vector, &offset, write);
	}
	return err;
}

static int file_read(void *base, struct ssd_range range, void *data)
{
	return transfer_vmalloced(to_file(base), range, data, false);
}

static int file_write(void *base, struct ssd_range range, void *data)
{
	if (data)
		return transfer_vmalloced(to_file(base), range, data, true);
	return zero(to_file(base), range.offset_bytes, range.offset_bytes + range.length_bytes);
}

static const char *file_explain(int err)
{
	if (err == -ENODATA)
		return "the image has been cut short";
	return err == -ENOSPC || err == -EDQUOT ? "the image's file system is full" :
						  "the image gave an error";
}

const struct ssdemu_store_type ssdemu_file_store = {
	.name = "file",
	.blocks = true,
	.open = file_open,
	.close = file_close,
	.execute = file_execute,
	.explain = file_explain,
	.undo_ops = &(const struct ssd_store_ops){ file_probe, file_read, file_write },
};
