<!-- A differential-drive robot with a flat bumper and a camera on a mast, and a box to meet. -->
<mujoco model="hmmann">
  <option timestep="0.0125" integrator="implicitfast"/>
  <default>
    <!-- A speed servo whose command is smoothed, so that the wheels do not skid. -->
    <general dyntype="filterexact" dynprm="0.08" gainprm="0.5" biastype="affine" biasprm="0 0 -0.5"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="robot" pos="0 0 0.06">
      <freejoint name="robot"/>
      <site name="base"/>
      <!-- x right, y down, z along the view, which is 25 degrees below the horizon. -->
      <site name="camera" pos="-0.1 0 0.39" xyaxes="0 -1 0 -0.4226 0 -0.9063"/>
      <geom name="chassis" type="box" pos="-0.04 0 0.01" size="0.22 0.14 0.035" mass="4"/>
      <geom name="caster" pos="-0.2 0 -0.04" size="0.02" condim="1" priority="1" mass="0.5"/>
      <body pos="0.06 0.17 0">
        <joint name="left" axis="0 1 0" armature="0.005"/>
        <geom size="0.06" mass="0.3" friction="1.2"/>
      </body>
      <body pos="0.06 -0.17 0">
        <joint name="right" axis="0 1 0" armature="0.005"/>
        <geom size="0.06" mass="0.3" friction="1.2"/>
      </body>
    </body>
    <body name="box" pos="0 0 0.1">
      <!-- Damping stands for the floor's friction, under which a light box would chatter. -->
      <joint name="box_x" type="slide" axis="1 0 0" damping="10"/>
      <joint name="box_y" type="slide" axis="0 1 0" damping="10"/>
      <joint name="box_yaw" axis="0 0 1" damping="0.1"/>
      <geom name="box" type="box" size="0.1 0.1 0.095" mass="0.4"/>
    </body>
  </worldbody>
  <actuator>
    <general joint="left"/>
    <general joint="right"/>
  </actuator>
  <sensor>
    <framepos objtype="body" objname="box" reftype="site" refname="camera"/>
    <framepos objtype="body" objname="box" reftype="site" refname="base"/>
    <velocimeter site="base"/>
    <gyro site="base"/>
    <jointvel joint="left"/>
    <jointvel joint="right"/>
  </sensor>
</mujoco>
