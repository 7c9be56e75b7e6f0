! devices: 4
!
! One host thread keeps every device busy. It queues a share of the work on
! each, and only then waits for them. The program integrates 4/(1+x**2) from 0
! to 1, which gives pi. GANGWAY_DEVICES makes four devices out of one card, or of none:
!
!   GANGWAY_DEVICES=4 gangway run examples/several_devices.f90
program several_devices
  use openacc
  implicit none
  integer, parameter :: dp = kind(1d0), n = 2000000
  real(dp), allocatable :: area(:)
  integer(acc_device_kind) :: device_type
  integer :: devices, d, i, first, last

  device_type = acc_get_device_type()
  devices = acc_get_num_devices(device_type)
  allocate(area(n))

  do d = 0, devices - 1
    first = d*(n/devices) + 1
    last = merge(n, (d + 1)*(n/devices), d == devices - 1)
    call acc_set_device_num(d, device_type)
    !$acc parallel loop copyout(area(first:last)) async
    do i = first, last
      area(i) = 4/(1 + ((i - 0.5_dp)/n)**2)/n
    end do
  end do

  do d = 0, devices - 1
    call acc_set_device_num(d, device_type)
    !$acc wait
  end do

  print '(a, i0, a, f12.10)', 'pi, from ', devices, ' device(s): ', sum(area)
  if (.not. abs(sum(area) - acos(-1.0_dp)) < 1e-9_dp) error stop 'wrong integral'
  print '(a)', 'ok'
end program several_devices
