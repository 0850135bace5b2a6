// The readings of replica_groups, several operands at once, and a mesh with its own device order.
sdy.mesh @mesh = <["x"=2, "y"=2], device_ids=[3, 0, 2, 1]>

func.func @main() -> (
    tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>,
    tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<8xf32>, tensor<8xf32>,
    tensor<4xui32>, tensor<4xui32>) {
  %0:7 = sdy.manual_computation() in_shardings=[]
      out_shardings=[<@mesh, [{"x", "y"}]>, <@mesh, [{"x", "y"}]>, <@mesh, [{"x", "y"}]>,
                     <@mesh, [{"x", "y"}]>, <@mesh, [{"x", "y"}]>, <@mesh, [{"y", "x"}]>,
                     <@mesh, [{"x", "y"}]>]
      manual_axes={"x", "y"} () {
    %id = stablehlo.partition_id : tensor<ui32>
    %me = stablehlo.reshape %id : (tensor<ui32>) -> tensor<1xui32>
    %square = stablehlo.multiply %me, %me : tensor<1xui32>
    %float = stablehlo.convert %me : (tensor<1xui32>) -> tensor<1xf32>

    // cross_replica: there is one replica, so each partition is alone.
    %alone = "stablehlo.all_reduce"(%me) <{replica_groups = dense<0> : tensor<1x1xi64>}> ({
      ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
        %sum = stablehlo.add %a, %b : tensor<ui32>
        stablehlo.return %sum : tensor<ui32>
    }) : (tensor<1xui32>) -> tensor<1xui32>

    // cross_replica_and_partition: all the partitions of that replica.
    %everyone = "stablehlo.all_reduce"(%me) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        replica_groups = dense<0> : tensor<1x1xi64>}> ({
      ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
        %sum = stablehlo.add %a, %b : tensor<ui32>
        stablehlo.return %sum : tensor<ui32>
    }) : (tensor<1xui32>) -> tensor<1xui32>

    // flattened_ids.
    %paired:2 = "stablehlo.all_reduce"(%me, %square) <{
        channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
        %sum = stablehlo.add %a, %b : tensor<ui32>
        stablehlo.return %sum : tensor<ui32>
    }) : (tensor<1xui32>, tensor<1xui32>) -> (tensor<1xui32>, tensor<1xui32>)
    %gathered:2 = "stablehlo.all_gather"(%me, %float) <{all_gather_dim = 0 : i64,
        channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        replica_groups = dense<[[1, 0], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}>
      : (tensor<1xui32>, tensor<1xf32>) -> (tensor<2xui32>, tensor<2xf32>)

    // cross_partition, with nobody sending.
    %nothing = "stablehlo.collective_permute"(%me) <{
        channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        source_target_pairs = dense<> : tensor<0x2xi64>}> : (tensor<1xui32>) -> tensor<1xui32>

    sdy.return %me, %alone, %everyone, %paired#0, %paired#1, %gathered#1, %nothing
      : tensor<1xui32>, tensor<1xui32>, tensor<1xui32>, tensor<1xui32>, tensor<1xui32>,
        tensor<2xf32>, tensor<1xui32>
  } : () -> (tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>,
             tensor<8xf32>, tensor<4xui32>)

  // Using a sharded value outside the manual computation gathers it.
  %negated = stablehlo.negate %0#5 : tensor<8xf32>
  %restored = stablehlo.negate %negated : tensor<8xf32>

  %ids = stablehlo.constant dense<[3, 0, 2, 1]> : tensor<4xui32>
  %everyone_is = stablehlo.constant dense<6> : tensor<4xui32>
  %paired_is = stablehlo.constant dense<[5, 1, 5, 1]> : tensor<4xui32>
  %squares_is = stablehlo.constant dense<[13, 1, 13, 1]> : tensor<4xui32>
  %gathered_is = stablehlo.constant dense<[2.0, 3.0, 2.0, 3.0, 1.0, 0.0, 1.0, 0.0]> : tensor<8xf32>
  %zeros = stablehlo.constant dense<0> : tensor<4xui32>
  return %0#0, %ids, %0#1, %ids, %0#2, %everyone_is, %0#3, %paired_is, %0#4, %squares_is, %0#5,
    %gathered_is, %0#6, %zeros
    : tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>,
      tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>, tensor<4xui32>,
      tensor<8xf32>, tensor<8xf32>, tensor<4xui32>, tensor<4xui32>
}
