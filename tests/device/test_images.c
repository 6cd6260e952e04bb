// SPDX-License-Identifier: GPL-2.0-or-later
/* The block node behind the drive: its kinds, its size, its data and its failures. */
#include "images.h"

#define QCOW2_STORE "driver=qcow2,discard=unmap,file.driver=file,file.filename=image"
#define MIB (1 << 20)

static struct nvme nvme;

static uint64_t capacity_bytes(void)
{
	assert_int_equal(execute(&nvme, ADMIN,
				 (struct command){ IDENTIFY, .nsid = 1, .prp1 = DATA }),
			 SUCCESS);
	return data_field(&nvme, 0, 8) * 512;
}

static void data_in_the_image_counts_as_in_use(void **state)
{
	shell(MAKE_IMAGE
	      " && yes | head -c 64M | dd of=image bs=1M seek=100 conv=notrunc status=none");
	start_drive(&nvme, FILE_STORE, EVO);
	assert_int_equal(get_property(&nvme.machine, "used_bytes"), 64 * MIB);
	quit_machine(&nvme.machine);

	shell("mv image raw && qemu-img convert -f raw -O qcow2 raw image");
	start_drive(&nvme, QCOW2_STORE, SMALL_EVO);
	assert_int_equal(get_property(&nvme.machine, "used_bytes"), 64 * MIB);
	assert_int_equal(execute(&nvme, ADMIN, (struct command){ FORMAT, .nsid = 1 }), SUCCESS);
	assert_int_equal(read_page(&nvme, 100 * MIB / PAGE), 0);
	quit_machine(&nvme.machine);

	start_drive(&nvme, "driver=null-co", EVO);
	assert_int_equal(get_property(&nvme.machine, "used_bytes"), 0);
	quit_machine(&nvme.machine);
}

static void the_smaller_of_image_and_drive_is_the_capacity(void **state)
{
	shell(MAKE_IMAGE " && printf tail | dd of=image bs=1M seek=512 conv=notrunc status=none");
	start_drive(&nvme, FILE_STORE, EVO);
	assert_int_equal(capacity_bytes(), 1024 * MIB);
	quit_machine(&nvme.machine);

	start_drive(&nvme, FILE_STORE, EVO ",size=512M");
	assert_int_equal(capacity_bytes(), 512 * MIB);
	assert_int_equal(write_page(&nvme, 512 * MIB / PAGE, 1), LBA_OUT_OF_RANGE);
	assert_int_equal(execute(&nvme, ADMIN, (struct command){ FORMAT, .nsid = 1 }), SUCCESS);
	quit_machine(&nvme.machine);
	shell("test $(tail -c 512M image | head -c 4) = tail");
}

static void a_failing_image_fails_that_command_alone(void **state)
{
	shell(MAKE_IMAGE);
	start_drive(
		&nvme,
		"driver=raw,file.driver=blkdebug,file.image.driver=file,file.image.filename=image,"
		"file.inject-error.0.event=write_aio,file.inject-error.0.sector=8",
		SMALL_EVO);
	assert_int_equal(write_page(&nvme, 0, 5), SUCCESS);
	assert_int_equal(write_page(&nvme, 1, 6), WRITE_FAULT);
	assert_int_equal(execute(&nvme, IO, page_command(READ, 1)), UNRECOVERED_READ);
	assert_int_equal(read_page(&nvme, 0), 5);
	quit_machine(&nvme.machine);
}

static void an_image_that_fills_up_stays_whole(void **state)
{
	const uint64_t stride = MIB / PAGE;
	int written = 0;

	shell("rm -f image && qemu-img create -q -f qcow2 image 1G");
	file_limit_bytes = 2 * (rlim_t)MIB;
	start_drive(&nvme, QCOW2_STORE, SMALL_EVO);
	file_limit_bytes = RLIM_INFINITY;
	while (written < 100 && write_page(&nvme, written * stride, 1 + written) == SUCCESS)
		written++;
	assert_in_range(written, 10, 32);
	assert_int_equal(write_page(&nvme, written * stride, 1), WRITE_FAULT);
	assert_int_equal(write_page(&nvme, 0, 1), SUCCESS);
	quit_machine(&nvme.machine);

	shell("qemu-img check -q -r leaks image");
	start_drive(&nvme, QCOW2_STORE, SMALL_EVO);
	for (int i = 0; i <= written; i++)
		assert_int_equal(read_page(&nvme, i * stride), i < written ? 1 + i : 0);
	quit_machine(&nvme.machine);
}

/* Returns how many of 64 unflushed pages a cut took back. */
static int pages_lost_in_a_cut(const char *properties)
{
	int lost = 0;

	shell("rm -f image && qemu-img create -q -f qcow2 image 1G");
	start_drive(&nvme, QCOW2_STORE ",cache.no-flush=on", properties);
	for (int page = 0; page < 32; page++)
		assert_int_equal(write_page(&nvme, page, 1), SUCCESS);
	assert_int_equal(execute(&nvme, IO, (struct command){ FLUSH, .nsid = 1 }), SUCCESS);
	for (int page = 0; page < 64; page++)
		assert_int_equal(write_page(&nvme, page, 2), SUCCESS);
	set_property(&nvme.machine, "fault", "power-cut seed=3");
	assert_int_equal(write_page(&nvme, 0, 3), INTERNAL_ERROR);
	set_property(&nvme.machine, "fault", "clear");
	for (int page = 0; page < 64; page++) {
		int found = read_page(&nvme, page);

		assert_true(found == 2 || found == (page < 32));
		lost += found != 2;
	}
	assert_int_equal(get_property(&nvme.machine, "lost_bytes"), lost * PAGE);
	quit_machine(&nvme.machine);
	return lost;
}

static void a_power_cut_loses_unflushed_writes_unless_the_drive_protects_them(void **state)
{
	assert_in_range(pages_lost_in_a_cut(SMALL_EVO ",undo_log=1M,checkpoint_time=1h"), 8, 56);
	assert_int_equal(pages_lost_in_a_cut("model=samsung-983-zet-480gb,size=1G"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(data_in_the_image_counts_as_in_use),
		cmocka_unit_test(the_smaller_of_image_and_drive_is_the_capacity),
		cmocka_unit_test(a_failing_image_fails_that_command_alone),
		cmocka_unit_test(an_image_that_fills_up_stays_whole),
		cmocka_unit_test(a_power_cut_loses_unflushed_writes_unless_the_drive_protects_them),
	};

	return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
