/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether KVM runs guests on this machine. */
#ifndef CLI_GUEST_KVM_H
#define CLI_GUEST_KVM_H

#include <stdbool.h>

/* Has the program @qemu run a tiny guest under KVM. */
bool kvm_works(const char *qemu);

#endif
