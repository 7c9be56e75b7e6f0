! devices: 2
! The acc_* routines, with integers of either kind.
program routines
  use openacc
  use iso_c_binding
  implicit none
  integer, target :: a(10), b(10), i
  type(c_ptr) :: memory, other
  character(40) :: text

  if (acc_get_num_devices(acc_device_not_host) /= 2 .or. acc_get_num_devices(acc_device_radeon) /= 0) error stop 'count'
  call acc_set_device_num(3_8, acc_device_nvidia)
  if (acc_get_device_num(acc_device_nvidia) /= 1) error stop 'numbers wrap around'
  call acc_get_property_string(0, acc_device_current, acc_property_name, text)
  if (text == '' .or. acc_get_property(0, acc_device_nvidia, acc_property_free_memory) <= 0) error stop 'property'
  call acc_get_property_string(-77, 12345, -9, text)
  if (text /= '' .or. acc_get_property(0, acc_device_nvidia, 99) /= 0) error stop 'junk property'

  a = [(i, i = 1, 10)]
  call acc_copyin(a(3), 16_8)
  if (.not. acc_is_present(a(3:6)) .or. acc_is_present(a)) error stop 'present'
  call acc_create(a(4:5))
  a = 0
  call acc_copyout(a(3:6))
  if (any(a /= 0)) error stop 'copied out with a reference left'
  if (.not. c_associated(acc_hostptr(acc_deviceptr(a(4))), c_loc(a(4)))) error stop 'addresses'
  call acc_update_self_async(a(3), 4, 7_acc_handle_kind)
  call acc_copyout_finalize_async(a(5:6), 7)
  if (acc_wait_any(2, [acc_async_sync, 7]) /= 2 .or. .not. acc_async_test_all()) error stop 'wait_any'
  if (any(a /= [0, 0, 3, 0, 5, 6, 0, 0, 0, 0]) .or. acc_is_present(a(3))) error stop 'copyout'

  memory = acc_malloc(40)
  other = acc_malloc(40_c_size_t)
  a = [(i, i = 1, 10)]
  call acc_memcpy_to_device_async(other, a, 40, 1)
  call acc_memcpy_device(memory, other, 40)
  call acc_map_data(b, memory, 40)
  !$acc parallel loop copy(b)
  do i = 1, 10
    b(i) = -b(i)
  end do
  call acc_unmap_data(b)
  call acc_memcpy_from_device(a, memory, 40)
  if (any(a /= [(-i, i = 1, 10)])) error stop 'device memory'
  call acc_free(memory)
  call acc_free(other)
  if (c_associated(acc_malloc(2_8**50))) error stop 'too much'

  call acc_copyin(a)
  call acc_shutdown(acc_device_nvidia)
  if (acc_is_present(a)) error stop 'shutdown'
  print '(a)', 'ok'
end program routines
