! expect: output first, then 42 1.50 T
! expect: output queued (1.00000000,2.00000000)
! Kernel output joins the host's own records, and queued output appears without a wait.
program output_at_exit
  implicit none
  write (*, '(a)', advance='no') 'first, '
  !$acc serial
  write (*, '(a,i3,f5.2,l2)') 'then', 42, 1.5d0, .true.
  !$acc end serial
  !$acc serial async
  print *, 'queued', (1.0, 2.0)
  !$acc end serial
end program output_at_exit
