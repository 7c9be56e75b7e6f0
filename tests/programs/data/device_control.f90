! The init, set and shutdown directives, and clauses for one device type.
! devices: 2
program device_control
  use openacc
  implicit none
  integer :: a(2), never, initial

  never = 0
  !$acc init
  !$acc init device_type(host, nvidia)
  if (acc_get_device_type() /= acc_device_host) error stop 'the first type is selected'
  !$acc init device_type(nvidia) device_num(1)
  !$acc set device_type(nvidia) device_num(1)
  if (acc_get_device_num(acc_device_nvidia) /= 1) error stop 'device_num'
  !$acc set device_num(0) if(never > 0)
  if (acc_get_device_num(acc_device_nvidia) /= 1) error stop 'if'
  initial = acc_get_default_async()
  !$acc set default_async(3)
  !$acc set default_async(acc_async_noval)
  if (acc_get_default_async() /= 3) error stop 'default_async'
  !$acc set default_async(initial)
  if (initial < 0 .or. acc_get_default_async() /= initial) error stop 'the initial queue'

  a = 0
  !$acc kernels async(fail()) device_type(*) async(fail()) device_type(nvidia) async(2) device_type(radeon) wait(fail())
  a = 1
  !$acc end kernels
  !$acc wait(devnum: 1: queues: 2)
  if (any(a /= 1)) error stop 'device_type'

  !$acc enter data create(a)
  !$acc shutdown device_type(host) device_type(nvidia)
  if (acc_is_present(a)) error stop 'shutdown'
  print '(a)', 'ok'
contains
  integer function fail()
    fail = 0
    error stop 'a clause for another device type was evaluated'
  end function fail
end program device_control
